/* Maze Chase: what its parts share. docs/cartridge.md states the rules. */

#ifndef GAME_H
#define GAME_H

typedef unsigned char u8;
typedef unsigned int u16;

#define COLUMNS 19
#define ROWS 21
#define CELLS (COLUMNS * ROWS)
#define CELL_SIZE 16
#define MAZE_WIDTH (COLUMNS * CELL_SIZE)
#define MAZE_HEIGHT (ROWS * CELL_SIZE)
#define BAR_HEIGHT 16
#define VIEW_WIDTH 256
#define VIEW_HEIGHT (224 - BAR_HEIGHT)
#define GHOSTS 4

#define HOUSE_ROW 9
#define HOUSE_COLUMN 9
#define PORCH_ROW 7

/* A position is the centre of a sprite, in pixels from the maze's top left corner. */
#define CENTRE(index) ((index) * CELL_SIZE + CELL_SIZE / 2)
#define INDEX(position) ((u8)((position) >> 4))
#define CENTRED(x, y) (((u8)(x) & 15) == 8 && ((u8)(y) & 15) == 8)

enum { UP, DOWN, LEFT, RIGHT, NOWHERE };
#define OPPOSITE(direction) ((u8)((direction) ^ 1))

enum { FLOOR, PELLET, PILL, HOUSE, DOOR, WALL };
enum { READY, PLAYING, DYING, CLEARED, GAME_OVER };
enum { WAITING, LEAVING, HUNTING, EDIBLE, EYES };
enum { RED, PINK, CYAN, ORANGE };

#define PAUSE_TICKS 60
#define PILL_WARNING_TICKS 90

/* The state, which state.s places. */
extern u8 clock;                   /* frames since power-on, modulo 256 */
extern u8 phase;                   /* READY ... GAME_OVER */
extern u8 phase_timer;             /* ticks left of READY, DYING or CLEARED */
extern u8 redraw;                  /* rows left to draw; set it to ROWS after changing the maze */
extern u8 refill;                  /* whether that redraw also puts every pellet back */
extern u8 level;
extern u8 lives;                   /* the one in play included */
extern u8 score[3];                /* BCD, lowest byte first */
extern u16 pellets_left;           /* pills included; a redraw counts them */
extern u16 camera_x, camera_y;     /* the maze's pixel at the top left of the view */
extern u16 player_x, player_y;
extern u8 player_heading;
extern u8 player_wish;             /* the last direction pressed */
extern u8 chasing;                 /* 0 while the ghosts make for their corners */
extern u8 release_timer;           /* ticks until the next ghost leaves the house */
extern u16 mode_timer;             /* ticks until `chasing` flips */
extern u16 pill_timer;             /* ticks until edible ghosts recover */
extern u8 ghosts_eaten;            /* on this pill */
extern u16 ghost_x[GHOSTS], ghost_y[GHOSTS];
extern u8 ghost_heading[GHOSTS];
extern u8 ghost_state[GHOSTS];     /* WAITING ... EYES */
extern u8 ghost_reversing[GHOSTS]; /* whether its next step is forced backwards */
extern u8 maze[CELLS];             /* FLOOR ... WALL, row by row, as a level starts */
extern u8 pellets[CELLS];          /* FLOOR, PELLET or PILL: what is left to eat */
extern u8 way_home[CELLS];         /* the first step of a shortest way to the house */

/* start.s */
void wait_frame(void);
u8 read_pad(void);

/* maze.c: a cursor on the grid, kept in globals because cc65 passes arguments slowly. */
extern const u16 row_start[ROWS];
extern u16 at_x, at_y;
extern u8 at_row, at_column;
extern u8 next_row, next_column;
extern u16 next_cell;
void load_first_maze(void);
void locate(void);
u8 look(u8 direction);
void advance(u8 direction);
void start_survey(void);
void survey(void);

/* ghosts.c */
void house_ghosts(void);
void run_ghost_timers(void);
void frighten_ghosts(void);
void move_ghosts(void);

/* rules.c */
void start_game(void);
void tick(u8 pad);

/* video.c */
void start_video(void);
void upload(void);
void draw_rows(void);
void erase_pellet(void);
void compose(void);

#endif
