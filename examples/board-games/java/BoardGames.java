package boardgames;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

enum Control { HUMAN, COMPUTER }

class Player {
    String name;
    int rating;
    boolean ranked;
    Control control = Control.HUMAN;
}

class Movement {
    final int from;
    final int to;

    Movement(int from, int to) {
        this.from = from;
        this.to = to;
    }
}

class Dice {
    private final Random random = new Random();
    int score;

    void throw_() {
        score = 1 + random.nextInt(6);
    }
}

abstract class Board {
    final int squares;
    /** The square of each piece. */
    final List<Integer> pieces = new ArrayList<>();

    Board(int squares) {
        this.squares = squares;
    }

    void place(int square) {
        pieces.add(square);
    }

    boolean checkLegality(Movement m) {
        return pieces.contains(m.from) && m.to >= 0 && m.to < squares;
    }

    void takePiece(Movement m) {
        pieces.remove(Integer.valueOf(m.to));
    }

    void movePiece(Movement m) {
        pieces.set(pieces.indexOf(m.from), m.to);
    }
}

class ChessBoard extends Board {
    ChessBoard() { super(64); }
}

class CheckersBoard extends Board {
    CheckersBoard() { super(32); }
}

class LudoBoard extends Board {
    LudoBoard() { super(68); }
}

class TrivialBoard extends Board {
    TrivialBoard() { super(73); }
}

class Game {
    final List<Player> clients = new ArrayList<>();
    Board board;
    Dice dice;
    Player pWithTurn;
    Player winner;
    int steps;

    Player join(String name, int rating, boolean ranked) {
        Player player = new Player();
        player.name = name;
        player.rating = rating;
        player.ranked = ranked;
        clients.add(player);
        pWithTurn = clients.get(0);
        return player;
    }

    void throwDice() {
        dice.throw_();
        grantSteps();
    }

    void grantSteps() {
        steps = dice.score;
    }

    void move(Movement m) {
        if (!board.checkLegality(m)) {
            throw new IllegalArgumentException("illegal movement");
        }
        if (!(board instanceof TrivialBoard)) {
            board.takePiece(m);
        }
        board.movePiece(m);
        pWithTurn = clients.get((clients.indexOf(pWithTurn) + 1) % clients.size());
    }
}
