/* One pass of the loop is one video frame. */

#include "game.h"

void main(void)
{
    start_video();
    load_first_maze();
    start_game();
    for (;;) {
        wait_frame();
        upload();
        if (redraw) {
            draw_rows();
        } else {
            tick(read_pad());
            survey();
        }
        if (!redraw) compose();
        ++clock; /* Last, so that a frame that overran shows as a missed count. */
    }
}
