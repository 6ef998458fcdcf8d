"""One package a subject. A lab adds steps and imports no other lab."""
