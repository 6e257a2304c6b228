; The whole state of the game, in address order from $0200. game.h says what each variable means.
; framebench reads its addresses from the lines below, and `build.py --shuffle` reorders them.

.segment "STATE"

.macro variable name, size
    .export .ident(.concat("_", .string(name)))
    .ident(.concat("_", .string(name))): .res size
.endmacro

variable clock, 1
variable phase, 1
variable phase_timer, 1
variable redraw, 1
variable refill, 1
variable level, 1
variable lives, 1
variable score, 3
variable pellets_left, 2
variable camera_x, 2
variable camera_y, 2
variable player_x, 2
variable player_y, 2
variable player_heading, 1
variable player_wish, 1
variable chasing, 1
variable release_timer, 1
variable mode_timer, 2
variable pill_timer, 2
variable ghosts_eaten, 1
variable ghost_x, 8
variable ghost_y, 8
variable ghost_heading, 4
variable ghost_state, 4
variable ghost_reversing, 4
variable maze, 399
variable pellets, 399
variable way_home, 399
