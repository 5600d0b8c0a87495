"""A program to mutate. Its argument is the number of a test."""

import sys

rate = 3


def total(items: list[int], years: int) -> int:
    lines = list(items)
    if years > 0:
        lines.append(-5)
        if years > 1:
            lines.append(-2)
            lines.append(-3)
        lines.append(-1)
    else:
        lines.append(rate)
    return sum(lines)


def shipping(zone: int) -> int:
    cost = 1

    def add(amount: int) -> None:
        nonlocal cost
        cost += amount

    if zone < 4:
        add(4)
        cost = cost * 2
    elif zone < 5:
        extra = 6
        add(extra)
    else:
        for step in range(2):
            add(step + rate)
        add(7)
    return cost


class Meter:
    level = 4

    def read(self, scale: int = 2) -> int:
        value = self.level
        try:
            value += 12 // (scale - 2)
            value += 1
        except ZeroDivisionError:
            value -= 1
            print("no scale")
        return value


def main(test: int) -> None:
    if test < 3:
        print(total([10, 20], test))
    elif test < 6:
        print(shipping(test))
    elif test < 7:
        print(Meter().read())
    elif test < 9:
        print(Meter().read(test))
    else:
        print(Meter.level, rate)


main(int(sys.argv[1]))
