"""Time PyTorch as a tutorial would use it."""

from protocol import answer, parse_request
from torch_cases import time_cases

if __name__ == "__main__":
    request = parse_request()
    answer(request, time_cases(request, tuned=False))
