/* The grid: the first maze, steps between cells, and the ways home. */

#include "game.h"

#define SURVEY_CELLS_PER_TICK 4

static const char first_maze[ROWS][COLUMNS + 1] = {
    "###################",
    "#.......###.......#",
    "#.###.#.###.#.###.#",
    "#o###.#.....#.###o#",
    "#.###.###.###.###.#",
    "#.................#",
    "###.###.###.###.###",
    "###.#.........#.###",
    "###.#.###-###.#.###",
    " .....#=====#..... ",
    "###.#.#######.#.###",
    "#...#.........#...#",
    "#.#####.###.#####.#",
    "#.......###.......#",
    "#.#.###.###.###.#.#",
    "#o#...#.. ..#...#o#",
    "#.###.#.###.#.###.#",
    "#.###...###...###.#",
    "#.###.#######.###.#",
    "#.................#",
    "###################",
};
static const char cell_marks[] = " .o=-#";

const u16 row_start[ROWS] = {
    0, 19, 38, 57, 76, 95, 114, 133, 152, 171, 190,
    209, 228, 247, 266, 285, 304, 323, 342, 361, 380,
};

u16 at_x, at_y;
u8 at_row, at_column;
u8 next_row, next_column;
u16 next_cell;

/* The survey's frontier: a ring that 8-bit counters wrap by themselves. */
static u8 queue_row[256], queue_column[256];
static u8 queue_head, queue_tail;

void load_first_maze(void)
{
    u8 row, column, kind;
    char mark;
    u8 *cell = maze;

    for (row = 0; row < ROWS; ++row) {
        for (column = 0; column < COLUMNS; ++column) {
            mark = first_maze[row][column];
            for (kind = WALL; cell_marks[kind] != mark; --kind) {}
            *cell++ = kind;
        }
    }
}

/* Put the cursor on the cell that holds (at_x, at_y). */
void locate(void)
{
    at_row = INDEX(at_y);
    at_column = INDEX(at_x);
}

/* What lies beside the cursor. Rows wrap round, which makes a tunnel of any that is open. */
u8 look(u8 direction)
{
    next_row = at_row;
    next_column = at_column;
    switch (direction) {
    case UP: --next_row; break;
    case DOWN: ++next_row; break;
    case LEFT: next_column = at_column ? at_column - 1 : COLUMNS - 1; break;
    case RIGHT: if (++next_column == COLUMNS) next_column = 0; break;
    }
    if (next_row >= ROWS) return WALL;
    next_cell = row_start[next_row] + next_column;
    return maze[next_cell];
}

/* Move (at_x, at_y) by one pixel. */
void advance(u8 direction)
{
    switch (direction) {
    case UP: --at_y; break;
    case DOWN: ++at_y; break;
    case LEFT: at_x = at_x ? at_x - 1 : MAZE_WIDTH - 1; break;
    case RIGHT: if (++at_x == MAZE_WIDTH) at_x = 0; break;
    }
}

/* Begin a breadth-first search from the house. Every way_home must be NOWHERE. */
void start_survey(void)
{
    queue_row[0] = HOUSE_ROW;
    queue_column[0] = HOUSE_COLUMN;
    queue_head = 0;
    queue_tail = 1;
    way_home[HOUSE_ROW * COLUMNS + HOUSE_COLUMN] = UP;
}

/* Carry the search on a little: all of it would take several frames. */
void survey(void)
{
    u8 budget, direction;

    for (budget = SURVEY_CELLS_PER_TICK; budget && queue_head != queue_tail; --budget) {
        at_row = queue_row[queue_head];
        at_column = queue_column[queue_head];
        ++queue_head;
        for (direction = UP; direction != NOWHERE; ++direction) {
            if (look(direction) == WALL || way_home[next_cell] != NOWHERE) continue;
            way_home[next_cell] = OPPOSITE(direction);
            queue_row[queue_tail] = next_row;
            queue_column[queue_tail] = next_column;
            ++queue_tail;
        }
    }
}
