using System;
using System.Collections.Generic;

namespace Boardgames
{
    public enum Control { HUMAN, COMPUTER }

    public class Player
    {
        public string Name;
        public int Rating;
        public bool Ranked;
        public Control Control = Control.HUMAN;
    }

    public class Movement
    {
        public readonly int From;
        public readonly int To;

        public Movement(int from, int to)
        {
            From = from;
            To = to;
        }
    }

    public class Dice
    {
        private readonly Random random = new Random();
        public int Score;

        public void Throw() => Score = 1 + random.Next(6);
    }

    public abstract class Board
    {
        public readonly int Squares;
        /// <summary>The square of each piece.</summary>
        public readonly List<int> Pieces = new List<int>();

        protected Board(int squares) { Squares = squares; }

        public void Place(int square) => Pieces.Add(square);

        public bool CheckLegality(Movement m) => Pieces.Contains(m.From) && m.To >= 0 && m.To < Squares;

        public void TakePiece(Movement m) => Pieces.Remove(m.To);

        public void MovePiece(Movement m) => Pieces[Pieces.IndexOf(m.From)] = m.To;
    }

    public class ChessBoard : Board { public ChessBoard() : base(64) { } }

    public class CheckersBoard : Board { public CheckersBoard() : base(32) { } }

    public class LudoBoard : Board { public LudoBoard() : base(68) { } }

    public class TrivialBoard : Board { public TrivialBoard() : base(73) { } }

    public class Game
    {
        public readonly List<Player> Clients = new List<Player>();
        public Board Board;
        public Dice Dice;
        public Player PWithTurn;
        public Player Winner;
        public int Steps;

        public Player Join(string name, int rating, bool ranked)
        {
            var player = new Player { Name = name, Rating = rating, Ranked = ranked };
            Clients.Add(player);
            PWithTurn = Clients[0];
            return player;
        }

        public void ThrowDice()
        {
            Dice.Throw();
            GrantSteps();
        }

        public void GrantSteps() => Steps = Dice.Score;

        public void Move(Movement m)
        {
            if (!Board.CheckLegality(m))
            {
                throw new ArgumentException("illegal movement");
            }
            if (!(Board is TrivialBoard))
            {
                Board.TakePiece(m);
            }
            Board.MovePiece(m);
            PWithTurn = Clients[(Clients.IndexOf(PWithTurn) + 1) % Clients.Count];
        }
    }
}
