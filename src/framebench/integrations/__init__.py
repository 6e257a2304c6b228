"""Our tasks in other evaluation harnesses."""
