"""The machine that a program runs on: its cores, its GPUs and its terminal."""
