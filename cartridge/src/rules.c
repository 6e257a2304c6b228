/* The player, the score, and the order of a tick. */

#include "game.h"

#define START_ROW 15
#define START_COLUMN 9
#define START_LIVES 3
#define LAST_LEVEL 99
#define PLAYER_SPEED 2
#define MEETING_DISTANCE 10
#define CAMERA_SLACK 24

#define PAD_START 0x10
#define PAD_UP 0x08
#define PAD_DOWN 0x04
#define PAD_LEFT 0x02
#define PAD_RIGHT 0x01

/* Points are BCD, like the score. */
#define PELLET_POINTS 0x10
#define PILL_POINTS 0x50
static const u16 ghost_points[GHOSTS] = {0x200, 0x400, 0x800, 0x1600};

static void add_points(u16 points)
{
    u8 place, low, high, carry;

    carry = 0;
    for (place = 0; place < 3; ++place) {
        low = (score[place] & 15) + ((u8)points & 15) + carry;
        high = (score[place] >> 4) + ((u8)points >> 4);
        if (low > 9) {
            low -= 10;
            ++high;
        }
        carry = high > 9;
        if (carry) high -= 10;
        score[place] = high << 4 | low;
        points >>= 8;
    }
}

static void pause(u8 next_phase)
{
    phase = next_phase;
    phase_timer = PAUSE_TICKS;
}

static void start_life(void)
{
    player_x = CENTRE(START_COLUMN);
    player_y = CENTRE(START_ROW);
    player_heading = player_wish = LEFT;
    camera_x = (MAZE_WIDTH - VIEW_WIDTH) / 2;
    camera_y = MAZE_HEIGHT - VIEW_HEIGHT;
    house_ghosts();
    pause(READY);
}

static void start_level(void)
{
    if (level < LAST_LEVEL) ++level;
    refill = 1;
    redraw = ROWS;
    start_life();
}

void start_game(void)
{
    score[0] = score[1] = score[2] = 0;
    lives = START_LIVES;
    level = 0;
    start_level();
}

static void eat(void)
{
    u8 *food;

    locate();
    food = pellets + row_start[at_row] + at_column;
    if (*food == FLOOR) return;
    if (*food == PILL) {
        add_points(PILL_POINTS);
        frighten_ghosts();
    } else {
        add_points(PELLET_POINTS);
    }
    *food = FLOOR;
    erase_pellet();
    if (--pellets_left == 0) pause(CLEARED);
}

static void move_player(void)
{
    u8 steps;

    at_x = player_x;
    at_y = player_y;
    for (steps = PLAYER_SPEED; steps && phase == PLAYING; --steps) {
        if (CENTRED(at_x, at_y)) {
            locate();
            if (look(player_wish) < HOUSE) player_heading = player_wish;
            else if (look(player_heading) >= HOUSE) break;
        } else if (player_wish == OPPOSITE(player_heading)) {
            player_heading = player_wish;
        }
        advance(player_heading);
        if (CENTRED(at_x, at_y)) eat();
    }
    player_x = at_x;
    player_y = at_y;
}

static void meet_ghosts(void)
{
    u8 ghost;
    int across, down;

    for (ghost = 0; ghost < GHOSTS; ++ghost) {
        if (ghost_state[ghost] == EYES) continue;
        down = ghost_y[ghost] - player_y;
        if (down < 0) down = -down;
        if (down >= MEETING_DISTANCE) continue;
        across = ghost_x[ghost] - player_x;
        if (across < 0) across = -across;
        if (across > MAZE_WIDTH / 2) across = MAZE_WIDTH - across;
        if (across + down >= MEETING_DISTANCE) continue;
        if (ghost_state[ghost] != EDIBLE) {
            --lives;
            pause(DYING);
            return;
        }
        ghost_state[ghost] = EYES;
        ghost_reversing[ghost] = 0;
        add_points(ghost_points[ghosts_eaten & 3]);
        ++ghosts_eaten;
    }
}

/* Move the camera no more than keeps the player near the middle, and never past the maze. */
static int follow(int camera, int centred, int last)
{
    if (camera < centred - CAMERA_SLACK) camera = centred - CAMERA_SLACK;
    else if (camera > centred + CAMERA_SLACK) camera = centred + CAMERA_SLACK;
    return camera < 0 ? 0 : camera > last ? last : camera;
}

static void play(void)
{
    run_ghost_timers();
    move_player();
    if (phase != PLAYING) return;
    meet_ghosts();
    if (phase != PLAYING) return;
    move_ghosts();
    meet_ghosts();
    if (phase != PLAYING) return;
    camera_x = follow(camera_x, player_x - VIEW_WIDTH / 2, MAZE_WIDTH - VIEW_WIDTH);
    camera_y = follow(camera_y, player_y - VIEW_HEIGHT / 2, MAZE_HEIGHT - VIEW_HEIGHT);
}

void tick(u8 pad)
{
    if (pad & PAD_UP) player_wish = UP;
    else if (pad & PAD_DOWN) player_wish = DOWN;
    else if (pad & PAD_LEFT) player_wish = LEFT;
    else if (pad & PAD_RIGHT) player_wish = RIGHT;

    if (phase == PLAYING) {
        play();
    } else if (phase == GAME_OVER) {
        if (pad & PAD_START) start_game();
    } else if (--phase_timer == 0) {
        if (phase == READY) phase = PLAYING;
        else if (phase == CLEARED) start_level();
        else if (lives) start_life();
        else phase = GAME_OVER;
    }
}
