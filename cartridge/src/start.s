; Power-on, the cartridge header, and the two routines that C cannot express.
; The CPU stays in 6502 emulation mode, which is what cc65 compiles for.

.p816
.export _wait_frame, _read_pad
.export _tiles, _tiles_size, _sprites, _sprites_size, _palette
.export __STARTUP__ : absolute = 1 ; Keeps the library's own start-up out.
.import _main
.importzp sp, tmp1

INIDISP  = $2100
VMAIN    = $2115
VMADD    = $2116
WMADD    = $2181
JOYPAD   = $4016
NMITIMEN = $4200
WRIO     = $4201
VTIME    = $4209
MDMAEN   = $420B
TIMEUP   = $4211
DMA      = $4300

C_STACK = $2000

; Emulators hand a frame over somewhere from line 225 to line 241. The game starts work after
; that and is idle again before line 225, so all of them show the same WRAM between frames.
FIRST_LINE = 243

.macro wait
    lda TIMEUP
    wai
    lda TIMEUP
.endmacro

; Send zeros to a PPU or WRAM port, 32 KiB a frame: emulators count frames differently
; when a transfer runs across one.
.macro clear port, mode, kibibytes
    .local again
    ldx #kibibytes / 32
again:
    wait
    lda #$08 | mode
    sta DMA
    lda #port
    sta DMA + 1
    lda #<zero
    sta DMA + 2
    lda #>zero
    sta DMA + 3
    stz DMA + 4
    stz DMA + 5
    lda #$80
    sta DMA + 6
    lda #1
    sta MDMAEN
    dex
    bne again
.endmacro

.segment "STARTUP"

reset:
    sei
    cld
    ldx #$FF
    txs
    lda #$80
    sta INIDISP
    ldx #$0D
:   stz NMITIMEN, x
    dex
    bpl :-
    lda #$FF
    sta WRIO
    ldx #$33                ; Twice each: the scroll and matrix registers take two bytes.
:   stz INIDISP, x
    stz INIDISP, x
    dex
    bne :-
    lda #FIRST_LINE
    sta VTIME
    lda #$20                ; An IRQ at that line. It is masked, so it only ends WAI.
    sta NMITIMEN

    lda #$80
    sta VMAIN
    stz VMADD
    stz VMADD + 1
    clear $18, 1, 64
    stz WMADD
    stz WMADD + 1
    stz WMADD + 2
    clear $80, 0, 128

    lda #<C_STACK
    sta sp
    lda #>C_STACK
    sta sp + 1
    jmp _main

ignore:
    rti

zero:
    .byte 0

.code

_wait_frame:
    wait
    rts

; The pad's first eight buttons. The automatic reader runs at line 227, which falls before the
; hand-over in some emulators and after it in others, so the pad is clocked by hand.
_read_pad:
    lda #1
    sta JOYPAD
    stz JOYPAD
    sta tmp1
:   lda JOYPAD
    lsr a
    rol tmp1
    bcc :-
    lda tmp1
    ldx #0
    rts

.rodata

_tiles:        .incbin "tiles.bin"
_tiles_size:   .word * - _tiles
_sprites:      .incbin "sprites.bin"
_sprites_size: .word * - _sprites
_palette:      .incbin "palette.bin"

.segment "HEADER"

    .byte "MAZE CHASE           "
    .byte $20               ; LoROM, slow
    .byte $00               ; no extra chips
    .byte $05               ; 32 KiB
    .byte $00               ; no save RAM
    .byte $01               ; NTSC
    .byte $00, $00          ; maker, version
    .word $FFFF, $0000      ; the checksum's complement and the checksum, which build.py fills in
    .word 0, 0, ignore, ignore, ignore, ignore, 0, ignore
    .word 0, 0, ignore, 0, ignore, ignore, reset, ignore
