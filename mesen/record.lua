-- For Mesen 2: freeze a SNES game, try the four directions, and save what `framebench import`
-- needs to label the moves. The game then goes on from where it was frozen.
--
-- In the script window's settings, allow access to I/O and OS functions first.
-- Each setting can be changed here, or through the environment variable named beside it.

if io == nil or os == nil then
  error("This script writes files. In the script window: Script > Settings > Allow access to " ..
    "I/O and OS functions. Then run it again.")
end

local function whole(name, default, least, most)
  local value = math.tointeger(tonumber(os.getenv(name) or default))
  if value == nil or value < least or value > most then
    error(("%s must be a whole number from %d to %d."):format(name, least, most))
  end
  return value
end

-- An existing folder for the recordings.
local FOLDER = os.getenv("FRAMEBENCH_OUT") or emu.getScriptDataFolder()
-- The button on the first pad that takes a recording.
local TRIGGER = (os.getenv("FRAMEBENCH_BUTTON") or "l"):lower()
-- Above 0: wander at random instead, record after that many frames, and stop after COUNT.
local EVERY = whole("FRAMEBENCH_EVERY", 0, 0, 100000)
local COUNT = whole("FRAMEBENCH_COUNT", 20, 1, 100000)
-- At least the profile's `probe.frames`, and at least its `lag`.
local HOLD = whole("FRAMEBENCH_HOLD", 12, 2, 60)
local LAG = whole("FRAMEBENCH_LAG", 2, 0, 8)
-- How much of WRAM is followed while a direction is held. Less is faster.
local RAM_KIB = whole("FRAMEBENCH_RAM_KIB", 128, 1, 128)

local DIRECTIONS = {"up", "down", "left", "right"}
local SIDES = {up = {"left", "right"}, down = {"left", "right"},
               left = {"up", "down"}, right = {"up", "down"}}
local BUTTONS = {"a", "b", "x", "y", "l", "r", "select", "start", "up", "down", "left", "right"}
local NUDGE = 2

local held = nil -- A button, "none", or nil while the player has the pad.

local function press(button)
  held = button
  if held then
    local pad = {}
    for _, name in ipairs(BUTTONS) do pad[name] = name == held end
    emu.setInput(pad, 0)
  end
end

local function play(button, frames)
  for _ = 1, frames do
    press(button)
    coroutine.yield("frame")
  end
end

-- When fast-forwarding, Mesen draws no frame that begins within 10 ms of the last one drawn.
local function play_drawn(button)
  local until_time = os.clock() + 0.025
  while os.clock() < until_time do end
  play(button, 1)
end

-- Once a callback has made a state, Mesen may refuse to let the same callback load one.
local function restore(state)
  coroutine.yield("instruction")
  assert(emu.loadSavestate(state), "Mesen did not load its own state.")
end

-- The 32-bit words of WRAM that differ from `words`, which is brought up to date.
local function changes(words)
  local found = {}
  for index = 0, RAM_KIB * 256 - 1 do
    local word = emu.read32(index * 4, emu.memType.snesWorkRam, false) & 0xFFFFFFFF
    if word ~= words[index] then
      words[index] = word
      found[#found + 1] = string.pack("<I4I4", index * 4, word)
    end
  end
  return table.concat(found)
end

local function record()
  local parts = {"framebench recording 1\n"}
  local function add(name, data)
    parts[#parts + 1] = name .. " " .. #data .. "\n" .. data
  end
  add("ram", string.pack("<I4", RAM_KIB * 1024))
  local frozen, start = emu.createSavestate(), {}
  changes(start)
  add("state", frozen)
  -- The picture trails RAM, so the frames that follow are the ones that show this instant.
  for _ = 1, LAG do
    play_drawn("none")
    add("state", emu.createSavestate())
  end
  local function trace(name, first, direction)
    restore(frozen)
    local words = table.move(start, 0, #start, 0, {})
    if first then
      play(first, NUDGE)
      add(name, changes(words))
    end
    for _ = 1, HOLD do
      play(direction, 1)
      add(name, changes(words))
    end
  end
  for _, direction in ipairs(DIRECTIONS) do
    trace(direction, nil, direction)
    -- A step aside shows whether a blocked way opens just beside her.
    for _, side in ipairs(SIDES[direction]) do trace(direction .. "-" .. side, direction, side) end
  end
  restore(frozen)
  add("end", "")
  return table.concat(parts)
end

local number = 0

local function save(recording)
  local path, file
  repeat
    number = number + 1
    path = ("%s/moment-%05d.probe"):format(FOLDER, number)
    file = io.open(path, "rb")
    if file then file:close() end
  until not file
  file = assert(io.open(path, "wb"))
  assert(file:write(recording))
  assert(file:close())
  emu.displayMessage("framebench", "Saved " .. path)
end

local function wander()
  local seed, frame = 1, 0
  local direction = DIRECTIONS[1]
  for _ = 1, COUNT do
    for left = EVERY, 1, -1 do
      if frame % 16 == 0 then
        seed = seed * 48271 % 2147483647
        direction = DIRECTIONS[seed // 16 % 4 + 1]
      end
      frame = frame + 1
      if left == 1 then play_drawn(direction) else play(direction, 1) end
    end
    save(record())
  end
end

local routine = EVERY > 0 and coroutine.create(wander) or nil
local hook = nil

-- States can be made and loaded only from an instruction's callback, so the routine is resumed
-- at the first instruction after each frame.
local function on_instruction()
  local fine, said = coroutine.resume(routine)
  if said == "instruction" then return end
  emu.removeMemoryCallback(hook, emu.callbackType.exec, 0, 0xFFFFFF)
  hook = nil
  if not fine then
    io.stderr:write("framebench: ", tostring(said), "\n")
    emu.displayMessage("framebench", tostring(said))
  end
  if coroutine.status(routine) == "dead" then
    press("none")
    routine, held = nil, nil
    if EVERY > 0 then emu.stop(fine and 0 or 1) end
  end
end

emu.addEventCallback(function()
  if routine and hook == nil then
    hook = emu.addMemoryCallback(on_instruction, emu.callbackType.exec, 0, 0xFFFFFF)
  end
end, emu.eventType.endFrame)

local was_pressed = false

emu.addEventCallback(function()
  if routine then return press(held) end
  local pressed = emu.getInput(0)[TRIGGER]
  if pressed and not was_pressed then routine = coroutine.create(function() save(record()) end) end
  was_pressed = pressed
end, emu.eventType.inputPolled)
