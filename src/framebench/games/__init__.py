"""Games: each turns an emulator's RAM into a scene."""
