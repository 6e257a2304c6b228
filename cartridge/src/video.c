/* The picture. Mode 0: the score bar is layer 1, the maze layer 2, and there are five sprites.
   compose() fills buffers after a tick and upload() sends them in the next vertical blank,
   so the picture is always one frame behind WRAM. */

#include <string.h>

#include "art.h"
#include "game.h"

#define BYTE(address) (*(volatile u8 *)(address))
#define INIDISP BYTE(0x2100)
#define OBSEL BYTE(0x2101)
#define OAMADDL BYTE(0x2102)
#define OAMADDH BYTE(0x2103)
#define BG1SC BYTE(0x2107)
#define BG2SC BYTE(0x2108)
#define BG1VOFS BYTE(0x210E)
#define BG2HOFS BYTE(0x210F)
#define BG2VOFS BYTE(0x2110)
#define VMAIN BYTE(0x2115)
#define VMADD (*(volatile u16 *)0x2116)
#define VMDATAL BYTE(0x2118)
#define VMDATAH BYTE(0x2119)
#define CGADD BYTE(0x2121)
#define TM BYTE(0x212C)
#define MDMAEN BYTE(0x420B)
#define DMA_ROUTE (*(volatile u16 *)0x4300)
#define DMA_SOURCE (*(const void *volatile *)0x4302)
#define DMA_SIZE (*(volatile u16 *)0x4305)

/* DMA routes: the port in the high byte, the write pattern in the low one. */
#define TO_OAM 0x0400
#define TO_VRAM 0x1801
#define TO_VRAM_LOW 0x1800
#define TO_CGRAM 0x2200
#define STEP_AFTER_LOW 0x00
#define STEP_AFTER_HIGH 0x80
#define SCREEN_OFF 0x80
#define SCREEN_ON 0x0F

/* VRAM, in words. The background tiles are at 0. */
#define BAR_MAP 0x0800
#define MAZE_MAP 0x1000
#define SPRITE_TILES 0x2000

#define FLIP_X 0x40
#define FLIP_Y 0x80
#define IN_FRONT 0x20 /* For a tile, over the sprites; for a sprite, over the maze. */
#define OFF_SCREEN 224
#define OAM_HIGH 512

#define ROWS_PER_FRAME 3

extern const u8 tiles[], sprites[], palette[];
extern const u16 tiles_size, sprites_size;

static u8 oam[OAM_HIGH + 32];
static u8 bar[64];
static u16 erased; /* The map address of a pellet eaten on this tick, or 0. */
static u8 above[COLUMNS + 2], here[COLUMNS + 2], below[COLUMNS + 2]; /* 1 for a wall */
static u8 slot, shape, attributes;

static const char labels[] = " SCORE      LEVEL         LIVES ";
static const u8 plain_tiles[] = {TILE_BLANK, TILE_PELLET, TILE_PILL, TILE_BLANK, TILE_DOOR};
static const u8 chewing[] = {0, 1, 2, 1};
static const u8 facing[] = {FLIP_Y, 0, FLIP_X, 0};

static void send(u16 route, const void *source, u16 size)
{
    DMA_ROUTE = route;
    DMA_SOURCE = source;
    DMA_SIZE = size;
    MDMAEN = 1;
}

void start_video(void)
{
    u8 index;

    VMADD = 0;
    send(TO_VRAM, tiles, tiles_size);
    VMADD = SPRITE_TILES;
    send(TO_VRAM, sprites, sprites_size);
    VMADD = BAR_MAP;
    for (index = 0; index < sizeof bar; ++index) VMDATAH = IN_FRONT;
    CGADD = 0;
    send(TO_CGRAM, palette, 512);
    memset(oam, OFF_SCREEN, OAM_HIGH);
    OBSEL = SPRITE_TILES >> 13;
    BG1SC = BAR_MAP >> 8;
    BG2SC = MAZE_MAP >> 8 | 3; /* 64 by 64 tiles */
    BG1VOFS = 0xFF;            /* The first line shown is line 1, so scroll by -1. */
    BG1VOFS = 0xFF;
    TM = 0x13;
}

void upload(void)
{
    u16 top;

    OAMADDL = 0;
    OAMADDH = 0;
    send(TO_OAM, oam, sizeof oam);
    VMAIN = STEP_AFTER_LOW;
    VMADD = BAR_MAP;
    send(TO_VRAM_LOW, bar, sizeof bar);
    if (erased) {
        VMADD = erased;
        VMDATAL = TILE_BLANK;
        VMDATAL = TILE_BLANK;
        VMADD = erased + 32;
        VMDATAL = TILE_BLANK;
        VMDATAL = TILE_BLANK;
        erased = 0;
    }
    BG2HOFS = (u8)camera_x;
    BG2HOFS = camera_x >> 8;
    top = camera_y - BAR_HEIGHT - 1;
    BG2VOFS = (u8)top;
    BG2VOFS = top >> 8;
    INIDISP = redraw ? SCREEN_OFF : SCREEN_ON;
}

/* Where the top left tile of the cursor's cell is, in a map made of four 32 by 32 pages. */
static u16 map_address(void)
{
    u16 address = MAZE_MAP + ((at_row & 15) << 6) + ((at_column & 15) << 1);

    if (at_column & 16) address += 0x400;
    if (at_row & 16) address += 0x800;
    return address;
}

void erase_pellet(void)
{
    erased = map_address();
}

/* Slide the three rows of wall flags down, so that `below` describes `row`. */
static void slide_to(u8 row)
{
    u8 column;
    register const u8 *cells;

    memcpy(above, here, sizeof here);
    memcpy(here, below, sizeof here);
    memset(below, 0, sizeof below);
    if (row == ROWS) return;
    cells = maze + row_start[row] - 1;
    for (column = COLUMNS; column; --column) {
        if (cells[column] == WALL) below[column] = 1;
    }
}

/* Each quarter of a wall's cell is one tile, mirrored, chosen by the three cells that touch it. */
static void draw_row(void)
{
    register u8 *food;
    register const u8 *cells;
    u8 kind, left, middle, right, top_left, top_right, bottom_left, bottom_right;
    u16 address;

    slide_to(at_row + 1);
    cells = maze + row_start[at_row];
    food = pellets + row_start[at_row];
    memset(way_home + row_start[at_row], NOWHERE, COLUMNS);
    for (at_column = 0; at_column < COLUMNS; ++at_column) {
        if (!(at_column & 15)) address = map_address();
        kind = cells[at_column];
        if (kind >= HOUSE) {
            food[at_column] = FLOOR;
        } else {
            if (refill) food[at_column] = kind;
            kind = food[at_column];
            if (kind) ++pellets_left;
        }
        if (kind == WALL) {
            left = middle = right = at_column;
            ++middle;
            right += 2;
            top_left = top_right = bottom_left = bottom_right = TILE_WALL;
            if (here[left]) { ++top_left; ++bottom_left; }
            if (here[right]) { ++top_right; ++bottom_right; }
            if (above[middle]) { top_left += 2; top_right += 2; }
            if (below[middle]) { bottom_left += 2; bottom_right += 2; }
            if (above[left]) top_left += 4;
            if (above[right]) top_right += 4;
            if (below[left]) bottom_left += 4;
            if (below[right]) bottom_right += 4;
        } else {
            top_left = top_right = bottom_left = bottom_right = plain_tiles[kind];
        }
        VMADD = address;
        VMDATAL = top_left;
        VMDATAH = 0;
        VMDATAL = top_right;
        VMDATAH = FLIP_X;
        VMADD = address + 32;
        VMDATAL = bottom_left;
        VMDATAH = FLIP_Y;
        VMDATAL = bottom_right;
        VMDATAH = FLIP_X | FLIP_Y;
        address += 2;
    }
}

/* Draw the next few rows of the maze, while the screen is off. */
void draw_rows(void)
{
    u8 count;

    VMAIN = STEP_AFTER_HIGH;
    if (redraw >= ROWS) {
        redraw = ROWS;
        pellets_left = 0;
        memset(below, 0, sizeof below);
        slide_to(0);
    }
    for (count = ROWS_PER_FRAME; count && redraw; --count, --redraw) {
        at_row = ROWS - redraw;
        draw_row();
    }
    if (!redraw) {
        refill = 0;
        start_survey();
    }
}

/* Put `shape` in sprite `slot`, centred on the maze's (at_x, at_y). */
static void place(void)
{
    int left, top;
    u8 entry;

    left = at_x - camera_x - CELL_SIZE / 2;
    top = at_y - camera_y - CELL_SIZE / 2 + BAR_HEIGHT;
    if (top < 0 || top >= OFF_SCREEN || left <= -CELL_SIZE || left >= VIEW_WIDTH) {
        left = 0;
        top = OFF_SCREEN;
    }
    entry = slot << 2;
    oam[entry] = (u8)left;
    oam[++entry] = (u8)top;
    oam[++entry] = (shape & 7) << 1 | (shape & 0xF8) << 2;
    oam[++entry] = attributes | IN_FRONT;
    /* Two bits a sprite: the sign of x, and 16 by 16. */
    oam[OAM_HIGH + (slot >> 2)] |= (left < 0 ? 3 : 2) << ((slot & 3) << 1);
}

static void place_player(void)
{
    slot = 0;
    at_x = player_x;
    at_y = player_y;
    /* The mouth follows the distance gone, so it rests, open, when she does. */
    shape = chewing[(u8)(((u8)at_x + (u8)at_y + 8) >> 2) & 3];
    shape += player_heading < LEFT ? SHAPE_PLAYER_DOWN : SHAPE_PLAYER_RIGHT;
    attributes = facing[player_heading] | PALETTE_PLAYER << 1;
    if (phase == DYING && phase_timer < 40) shape = SHAPE_BURST + (phase_timer < 20);
    if (phase == GAME_OVER) at_y = 2 * MAZE_HEIGHT;
    place();
}

static void place_ghosts(void)
{
    u8 ghost, sway;

    sway = clock >> 3 & 1;
    for (ghost = 0; ghost < GHOSTS; ++ghost) {
        ++slot;
        at_x = ghost_x[ghost];
        at_y = ghost_y[ghost];
        attributes = (PALETTE_RED + ghost) << 1;
        if (ghost_state[ghost] == EDIBLE) {
            shape = SHAPE_EDIBLE + sway;
            attributes = pill_timer < PILL_WARNING_TICKS && ((u8)pill_timer & 8)
                ? PALETTE_FADING << 1 : PALETTE_EDIBLE << 1;
        } else {
            shape = ghost_state[ghost] == EYES ? SHAPE_EYES : SHAPE_GHOST + (sway << 2);
            shape += ghost_heading[ghost];
        }
        place();
    }
}

/* The font's tiles are numbered as in ASCII. */
static void write_bar(void)
{
    u8 index, column;

    memcpy(bar, labels, 32);
    memset(bar + 32, ' ', 32);
    column = 38;
    for (index = 0; index < 3; ++index) {
        bar[column] = '0' + (score[index] & 15);
        bar[--column] = '0' + (score[index] >> 4);
        --column;
    }
    if (level > 9) bar[18] = '0' + level / 10;
    bar[19] = '0' + level % 10;
    for (index = 0; index < lives && index < 5; ++index) bar[58 + index] = TILE_HEART;
    if (phase == READY) memcpy(bar + 45, "READY!", 6);
    if (phase == CLEARED) memcpy(bar + 44, "CLEARED!", 8);
    if (phase == GAME_OVER) memcpy(bar + 43, clock & 64 ? "PUSH START" : "GAME  OVER", 10);
}

void compose(void)
{
    oam[OAM_HIGH] = oam[OAM_HIGH + 1] = 0;
    place_player();
    place_ghosts();
    write_bar();
}
