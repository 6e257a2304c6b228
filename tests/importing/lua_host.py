"""Mesen's Lua interface, as far as record.lua uses it, over a libretro core and a real Lua 5.4."""

from pathlib import Path

import numpy as np
from lupa.lua54 import LuaRuntime

from framebench.emulators.libretro import Snes
from framebench.emulators.libretro_files import read_rom
from framebench.files.places import shipped
from tests.importing.states import state, with_record

SCRIPT = Path(shipped("mesen"), "record.lua").read_bytes()
ROM = read_rom(shipped("cartridge") / "maze-chase.sfc")

# Like Mesen, it lets a callback make or load a state only on an instruction, and only once.
INTERFACE = b"""
local host, settings = ...
local events, hook, allowed, ram = {}, nil, false, ""
os.getenv = function(name) return settings[name] end
local function spend()
  assert(allowed, "This function must be called inside an exec memory operation callback")
  allowed = false
end
emu = {
  memType = {snesWorkRam = 1}, callbackType = {exec = 2},
  eventType = {endFrame = 3, inputPolled = 4},
  addEventCallback = function(callback, event) events[event] = callback end,
  addMemoryCallback = function(callback) hook = callback; return 7 end,
  removeMemoryCallback = function(reference) assert(reference == 7); hook = nil end,
  read32 = function(address) return (string.unpack("<I4", ram, address + 1)) end,
  createSavestate = function() spend(); return host.save() end,
  loadSavestate = function(state) spend(); ram = host.load(state); return true end,
  setInput = function(pad) host.set_input(pad) end,
  getInput = function() return host.get_input() end,
  displayMessage = function(_, text) host.say(text) end,
  stop = function(code) host.stop(code) end,
}
return function(memory)
  ram = memory
  events[3]()
  events[4]()
  while hook do allowed = true; hook(); allowed = false end
end
"""


class LuaHost:
    def __init__(self, **settings):
        self.snes = Snes(ROM)
        self.states = {}
        self.saved = []
        """The core's state at each state that the script made."""
        self.messages = []
        self.exit_code = None
        self.pad = set()
        self.lua = LuaRuntime(encoding=None)
        names = {f"FRAMEBENCH_{k.upper()}".encode(): str(v).encode() for k, v in settings.items()}
        calls = ("save", "load", "set_input", "get_input", "say", "stop")
        host = self.lua.table_from({name.encode(): getattr(self, name) for name in calls})
        self.end_frame = self.lua.execute(INTERFACE, host, self.lua.table_from(names))
        self.lua.execute(SCRIPT)

    def run(self, frames, holding=()):
        for _ in range(frames):
            if self.exit_code is None:
                self.snes.step("-".join(sorted(self.pad)) or "noop")
                self.pad = set(holding)
                self.end_frame(self.snes.ram())

    def save(self):
        five_bits = self.snes.screen().astype("<u2") >> 3
        pixels = five_bits[..., 0] | five_bits[..., 1] << 5 | five_bits[..., 2] << 10
        data = state(
            pixels=np.pad(pixels, ((7, 8), (0, 0))).tobytes(),
            records=with_record(b"memoryManager.workRam", self.snes.ram()),
        )
        self.states[data] = self.snes.save()
        self.saved.append(self.states[data])
        return data

    def load(self, data):
        self.snes.restore(self.states[data])
        return self.snes.ram()

    def set_input(self, pad):
        self.pad = {name.decode() for name, down in pad.items() if down}

    def get_input(self):
        return self.lua.table_from({name.encode(): True for name in self.pad})

    def say(self, text):
        self.messages.append(text.decode())

    def stop(self, code):
        self.exit_code = code
