import sys

sys.setrecursionlimit(12_000)
