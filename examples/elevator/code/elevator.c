/* Two cars and a scheduler. A run takes one call, and prints its trace. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int floors[] = {0, 1, 9};

static void attend(int car, int floor) {
    printf("car%d.addCall\n", car);
    while (floors[car] != floor) {
        floors[car] += floors[car] < floor ? 1 : -1;
        printf("car%d.move\n", car);
    }
    printf("car%d.callAttended\n", car);
}

static void call_from_building(int floor) {
    printf("building.addCall\n");
    if (abs(floors[1] - floor) <= abs(floors[2] - floor)) {
        attend(1, floor);
    } else {
        printf("scheduler.choose2\n");
        attend(2, floor);
    }
}

static void call_from_cabin(int car, int floor) {
    printf("cabin%d.addCall\n", car);
    attend(car, floor);
}

int main(int count, char **arguments) {
    if (count != 3) {
        return 2;
    }
    int floor = atoi(arguments[2]);
    if (strcmp(arguments[1], "building") == 0) {
        call_from_building(floor);
    } else {
        call_from_cabin(atoi(arguments[1]), floor);
    }
    return 0;
}
