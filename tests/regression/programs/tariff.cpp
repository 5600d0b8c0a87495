// A program to mutate. Its argument is the number of a test.
extern "C" int printf(const char *, ...);
extern "C" int atoi(const char *);

constexpr int squared(int value) {
    int result = value * value;
    result += 1;
    return result;
}

constexpr int limit = squared(3);

int price(int kind) {
    int total = 0;
    switch (kind) {
    case 0:
        total = [](int value) { return value + 1; }(10);
        break;
    case 1:
        total = [&](int value) {
            total += 4;
            return value + total;
        }(20);
        total += 2;
        break;
    case 7:
        total = 5;
        break;
    }
    return total + limit;
}

struct Meter {
    int read() const {
        return level + 1;
    }
    int level = 4;
    ~Meter() {
        printf("closed at %d\n", level);
    }
};

template <int Scale> int scaled(int value) {
    if (Scale > 1 && value > 2) {
        value = value * Scale;
    }
    return value + 3;
}

int metered(int kind) {
    int total = 2;
    struct Local {
        static int halve(int value) {
            return value / 2;
        }
    };
    if (kind < 5) {
        if (kind > 3) {
            Meter meter;
            total = meter.read();
        }
    } else if (kind < 9) {
        total = Local::halve(kind);
        total *= 3;
    }
    try {
        if (total > 5) throw total;
        total += 6;
    } catch (int thrown) {
        total = thrown - 1;
    }
    return total;
}

int main(int count, char **arguments) {
    int test = atoi(arguments[count - 1]);
    if (test < 3) {
        printf("%d\n", price(test));
    } else if (test < 6) {
        printf("%d\n", metered(test));
    } else if (test < 7) {
        printf("%d\n", squared(test));
    } else if (test < 8) {
        printf("%d\n", scaled<1>(test));
    } else if (test < 9) {
        printf("%d\n", scaled<2>(test));
    } else {
        printf("%d\n", limit);
    }
}
