"""Speed, memory and accuracy beside peers, all measured in one run: `python run.py bench`."""
