"""Learning one mixture, as an iterator of steps."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from core.mixture.attributes import Schema
from core.mixture.data.batch import GraphBatch, stream
from core.mixture.learning.em import EStep, Trainer
from core.mixture.learning.options import LearningOptions
from core.mixture.learning.pruning import PruningMove, prune
from core.mixture.learning.start import start
from core.mixture.model import Mixture

Status = Literal["running", "converged", "iteration_cap"]

_HARD_ITERATIONS = 6  # With best matches alone, where nodes have no numbers.


@dataclass(frozen=True)
class Figures:
    """Where learning stands. Likelihoods are sums over graphs, in nats, for the mixture of the same step.

    ``move`` is the pruning move that led here; a step without one is an EM iteration, or the start.
    """

    restart: int
    iteration: int
    log_likelihood: float
    validation_log_likelihood: float | None
    message_length: float
    component_sizes: tuple[int, ...]
    move: PruningMove | None
    status: Status


@dataclass(frozen=True, eq=False)
class LearningStep:
    mixture: Mixture
    figures: Figures


@dataclass(frozen=True, eq=False)
class Search:
    """The search for one class's mixture: its training graphs, any validation graphs, and the options.

    ``initial`` carries the schema, class and prior. The first restart resumes from its components, if any.
    """

    initial: Mixture
    batch: GraphBatch
    validation: GraphBatch | None
    options: LearningOptions

    def afresh(self, schema: Schema) -> "Search":
        """The same search with no components to resume from, for a schema with the same features."""
        return Search(
            replace(self.initial, schema=schema, components=()),
            replace(self.batch, schema=schema),
            self.validation and replace(self.validation, schema=schema),
            self.options,
        )

    def all_steps(self) -> Iterator[LearningStep]:
        """Every restart, one after another."""
        for restart in range(self.options.restarts):
            yield from self.steps(restart)

    def steps(self, restart: int = 0, *, threads: int = 1) -> Iterator[LearningStep]:
        """One restart: EM until it settles, then a pruning move, and so on until no move helps."""
        options, keys = self.options, (self.initial.class_name, restart)
        samples = options.samples or (8 if _is_easy(self.batch) else 32)

        def trainer_for(batch: GraphBatch) -> Trainer:
            uniforms = batch.uniforms(options.seed, *keys)
            return Trainer(batch, uniforms, samples, options.best_match, threads)

        trainer = trainer_for(self.batch)
        validator = trainer_for(self.validation) if self.validation else None
        fresh = restart > 0 or not self.initial.components
        if not fresh:
            state = trainer.expect(self.initial)
        else:
            rng = stream(options.seed, *keys)
            state = start(trainer, self.initial, rng, options.components, options.nodes)
        for iteration, (reached, move, settled) in enumerate(_descend(trainer, state, options, fresh)):
            capped = iteration >= options.iterations
            figures = Figures(
                restart,
                iteration,
                reached.log_likelihood,
                validator.expect(reached.mixture).log_likelihood if validator else None,
                reached.message_length,
                tuple(reached.mixture.component_sizes),
                move,
                "converged" if settled else "iteration_cap" if capped else "running",
            )
            yield LearningStep(reached.mixture, figures)
            if capped:
                return


def _is_easy(batch: GraphBatch) -> bool:
    """Small graphs whose nodes are told apart by numbers have few correspondences that matter."""
    return batch.sizes.mean() < 10 and bool(batch.schema.nodes.numeric)


def _descend(
    trainer: Trainer, state: EStep, options: LearningOptions, fresh: bool
) -> Iterator[tuple[EStep, PruningMove | None, bool]]:
    """Yield each state, the move that led to it, and whether it is the last."""
    yield state, None, False
    # Summing over many open correspondences blurs a start, and EM then crawls. Best matches keep it sharp.
    for _ in range(_HARD_ITERATIONS if fresh and not trainer.has_numbers else 0):
        state = trainer.iterate(trainer.sharpened(state))
        yield state, None, False
    least_gain = options.tolerance * max(trainer.batch.sizes.sum(), 1)
    # On other graphs one small gain may be sampling noise.
    patience = 1 if _is_easy(trainer.batch) else 2
    iterations = small_gains = 0
    while True:
        before, state = state.log_likelihood, trainer.iterate(state, thorough=iterations % 4 == 0)
        iterations += 1
        small_gains += least_gain > 0 and state.log_likelihood - before < least_gain
        if small_gains < patience:
            yield state, None, False
            continue
        pruned = prune(trainer, state) if options.prune else None
        yield state, None, pruned is None
        if pruned is None:
            return
        move, state = pruned
        yield state, move, False
        small_gains = patience - 1


def better(best: LearningStep | None, step: LearningStep) -> LearningStep:
    """The step to keep. A start counts only until there is something else, since it was never fitted."""
    if best is None or (best.figures.iteration == 0 and step.figures.iteration > 0):
        return step
    if step.figures.iteration == 0 and best.figures.iteration > 0:
        return best
    return step if step.figures.message_length < best.figures.message_length else best
