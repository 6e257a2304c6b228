"""Reading a maze game from its pixels alone. Nothing here sees RAM or labels."""
