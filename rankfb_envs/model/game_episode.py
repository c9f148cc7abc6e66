"""Several learners in a repeated game."""

from collections.abc import Sequence

from rankfb_envs.compiled import State, inline, loop
from rankfb_envs.model.learner import Learner
from rankfb_envs.model.payoffs import Payoffs, Player
from rankfb_envs.model.seat import Seat


class GameEpisode(State):
    """Seats whose utilities come from each other's play (Appendix B.2)."""

    seats: tuple[Seat, ...]
    players: tuple[Player, ...]
    payoffs: Payoffs
    learners: tuple[Learner, ...]  # one for each player, while `play` runs

    def __init__(self, seats: Sequence[Seat]) -> None:
        self.seats, self.learners = tuple(seats), ()
        self.players = tuple(Player(seat.ledger) for seat in seats)

    def restart(self, payoffs: Payoffs) -> None:
        self.payoffs = payoffs
        for seat in self.seats:
            seat.restart()

    @inline
    def step(self) -> int:
        """Play every seat's move, and return the rounds left; or, if one is illegal, just -1."""
        seats = self.seats
        for index in range(len(seats)):
            if not seats[index].move.is_legal():
                return -1
        for index in range(len(seats)):
            seats[index].commit()
        self.payoffs.pay()
        for index in range(len(seats)):
            seats[index].settle(self.players[index].utility)
        return seats[0].horizon - seats[0].ledger.t

    @loop
    def play(self, rounds: int) -> bool:
        """Play `rounds` rounds, or until a learner is waiting. False on an illegal move."""
        for _ in range(rounds):
            for index in range(len(self.seats)):
                self.learners[index].choose(self.seats[index].move)
            if self.step() < 0:
                return False
            waiting = False
            for index in range(len(self.seats)):
                self.learners[index].learn(self.seats[index].observation)
                waiting |= self.learners[index].waiting
            if waiting:
                break
        return True
