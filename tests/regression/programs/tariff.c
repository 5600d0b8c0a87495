/* A program to mutate. Its argument is the number of a test. */
#include <stdio.h>
#include <stdlib.h>

#define BASE 7

static int rate = 3;

static int shipping(int zone, int weight) {
    int cost = 1;
    switch (zone) {
    case 0:
        cost = cost + 4;
        int extra = 2;
        cost += extra;
        break;
    case 1:
        extra = 300;
        cost = extra + weight;
    case 2:
        cost *= 2;
        break;
    }
    return cost + BASE;
}

static const int steps[] = {
    5,
    8,
};

static inline __attribute__((always_inline)) int stepped(int amount) {
    return amount + steps[1];
}

static int discount(int amount,
                    int years) {
    int off = 0;
    if (years > 4) {
        if (amount > 50)
            off = 9;
        else
            off = 6;
    } else if (years > 3) {
        off = rate + 1;
        off = off * 2;
    } else {
        /* Newcomers get
           the least. */
        off = 1;
    }
    amount = amount - off;
    return amount;
}

static int rounds(int count) {
    int sum = 0;
    int twice(int value) {
        sum += 1;
        return value * 2;
    }
    if (count > 7) {
        sum = twice(count);
        sum += 3;
    }
    for (int round = 6;; round++) {
        if (round >= count) break;
        sum += round;
    }
    if (count < 7)
        goto done;
    sum = sum + 5;
done:
    return sum + rate;
}

int main(int count, char **arguments) {
    int test = atoi(arguments[count - 1]);
    if (test < 3) {
        printf("%d\n", shipping(test, 10));
    } else if (test < 6) {
        printf("%d\n", discount(test * 20, test));
    } else if (test < 9) {
        printf("%d\n", rounds(test));
    } else {
        printf("%d\n", stepped(test));
    }
    return 0;
}
