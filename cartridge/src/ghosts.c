/* The ghosts: when they leave the house, where they aim and how fast they go. */

#include "game.h"

#define CORNER_TICKS 420
#define CHASE_TICKS 1200
#define PILL_TICKS 360
#define FIRST_RELEASE_TICKS 30
#define RELEASE_TICKS 120
#define LEAD_CELLS 3
#define SHY_CELLS 6

/* Half-pixels a tick, by state. An odd speed takes its extra pixel when `clock` is odd. */
static const u8 speeds[] = {0, 2, 3, 2, 8};
#define TUNNEL_SPEED 2

static const u8 beds[GHOSTS] = {8, 10, 7, 11};
static const u8 corner_row[GHOSTS] = {0, 0, ROWS - 1, ROWS - 1};
static const u8 corner_column[GHOSTS] = {COLUMNS - 1, 0, COLUMNS - 1, 0};
static const signed char lead_row[] = {-LEAD_CELLS, LEAD_CELLS, 0, 0};
static const signed char lead_column[] = {0, 0, -LEAD_CELLS, LEAD_CELLS};
static const u16 squares[ROWS + LEAD_CELLS] = {
    0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121,
    144, 169, 196, 225, 256, 289, 324, 361, 400, 441, 484, 529,
};

/* The ghost being moved. */
static u8 ghost, heading, state;
static u8 target_row, target_column; /* Below zero they wrap, which gap() allows for. */

void house_ghosts(void)
{
    for (ghost = 0; ghost < GHOSTS; ++ghost) {
        ghost_x[ghost] = CENTRE(beds[ghost]);
        ghost_y[ghost] = CENTRE(HOUSE_ROW);
        ghost_heading[ghost] = DOWN;
        ghost_state[ghost] = WAITING;
        ghost_reversing[ghost] = 0;
    }
    chasing = 0;
    mode_timer = CORNER_TICKS;
    release_timer = FIRST_RELEASE_TICKS;
    pill_timer = 0;
    ghosts_eaten = 0;
}

static void release_one(void)
{
    release_timer = RELEASE_TICKS;
    for (ghost = 0; ghost < GHOSTS; ++ghost) {
        if (ghost_state[ghost] == WAITING) {
            ghost_state[ghost] = LEAVING;
            return;
        }
    }
}

void run_ghost_timers(void)
{
    if (pill_timer) {
        if (--pill_timer == 0) {
            for (ghost = 0; ghost < GHOSTS; ++ghost) {
                if (ghost_state[ghost] == EDIBLE) ghost_state[ghost] = HUNTING;
            }
        }
    } else if (--mode_timer == 0) {
        chasing ^= 1;
        mode_timer = chasing ? CHASE_TICKS : CORNER_TICKS;
        for (ghost = 0; ghost < GHOSTS; ++ghost) {
            if (ghost_state[ghost] == HUNTING) ghost_reversing[ghost] = 1;
        }
    }
    if (--release_timer == 0) release_one();
}

void frighten_ghosts(void)
{
    pill_timer = PILL_TICKS;
    ghosts_eaten = 0;
    for (ghost = 0; ghost < GHOSTS; ++ghost) {
        if (ghost_state[ghost] == HUNTING || ghost_state[ghost] == EDIBLE) {
            ghost_state[ghost] = EDIBLE;
            ghost_reversing[ghost] = 1;
        }
    }
}

static u8 gap(u8 difference)
{
    return difference & 0x80 ? (u8)-difference : difference;
}

static void aim(void)
{
    u8 side;

    target_row = INDEX(player_y);
    target_column = INDEX(player_x);
    if (state == EDIBLE) return;
    if (!chasing || (ghost == ORANGE &&
                     gap(at_row - target_row) + gap(at_column - target_column) <= SHY_CELLS)) {
        target_row = corner_row[ghost];
        target_column = corner_column[ghost];
    } else if (ghost == PINK || ghost == CYAN) {
        side = ghost == PINK ? player_heading : OPPOSITE(player_heading);
        target_row += lead_row[side];
        target_column += lead_column[side];
    }
}

/* At a cell's centre: the exit nearest the target, or farthest from it when edible. */
static void choose(void)
{
    u8 direction, back;
    u16 cost, lowest;

    aim();
    back = heading = OPPOSITE(heading);
    lowest = 0xFFFF;
    for (direction = UP; direction != NOWHERE; ++direction) {
        if (direction == back || look(direction) >= HOUSE) continue;
        cost = squares[gap(next_row - target_row)];
        cost += squares[gap(next_column - target_column)];
        if (state == EDIBLE) cost = 0x7FFF - cost;
        if (cost < lowest) {
            lowest = cost;
            heading = direction;
        }
    }
}

static void roam(void)
{
    if (ghost_reversing[ghost]) {
        ghost_reversing[ghost] = 0;
        heading = OPPOSITE(heading);
    } else if (CENTRED(at_x, at_y)) {
        locate();
        choose();
    }
    if (CENTRED(at_x, at_y)) {
        locate();
        if (look(heading) >= HOUSE) return; /* Forced back against the door, or walled in. */
    }
    advance(heading);
}

static void leave(void)
{
    if (at_x == CENTRE(HOUSE_COLUMN)) heading = UP;
    else heading = at_x < CENTRE(HOUSE_COLUMN) ? RIGHT : LEFT;
    advance(heading);
    if (at_y == CENTRE(PORCH_ROW)) state = HUNTING;
}

static void go_home(void)
{
    u8 way;

    if (CENTRED(at_x, at_y)) {
        locate();
        way = way_home[row_start[at_row] + at_column];
        if (way == NOWHERE) return; /* The survey has not come this far yet. */
        heading = way;
    }
    advance(heading);
    if (at_x == CENTRE(HOUSE_COLUMN) && at_y == CENTRE(HOUSE_ROW)) state = LEAVING;
}

void move_ghosts(void)
{
    u8 steps;

    for (ghost = 0; ghost < GHOSTS; ++ghost) {
        at_x = ghost_x[ghost];
        at_y = ghost_y[ghost];
        heading = ghost_heading[ghost];
        state = ghost_state[ghost];
        steps = speeds[state];
        if (state == HUNTING && (at_x < CELL_SIZE || at_x >= MAZE_WIDTH - CELL_SIZE)) {
            steps = TUNNEL_SPEED;
        }
        /* A change of state ends the ghost's move. */
        for (steps = (u8)(steps + (clock & 1)) >> 1; steps && state == ghost_state[ghost]; --steps) {
            if (state == LEAVING) leave();
            else if (state == EYES) go_home();
            else roam();
        }
        ghost_x[ghost] = at_x;
        ghost_y[ghost] = at_y;
        ghost_heading[ghost] = heading;
        ghost_state[ghost] = state;
    }
}
