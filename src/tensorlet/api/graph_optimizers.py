"""TensorFlow 1's optimizers, whose updates are nodes for a session to run."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from tensorlet.api.casting import cast
from tensorlet.api.effects import group
from tensorlet.api.graphs import trainable_variables
from tensorlet.autodiff.backprop import zeros_like
from tensorlet.autodiff.symbolic import gradients
from tensorlet.autodiff.tape import GradientTape
from tensorlet.graph import nest, scopes
from tensorlet.graph.context import raw
from tensorlet.runtime.variable import Variable


class Optimizer:
    """What TensorFlow 1's optimizers share. Their state is named as in its checkpoints."""

    def __init__(self, learning_rate: Any, name: str) -> None:
        self._learning_rate, self._name = learning_rate, name
        self._state: dict[tuple[Variable | None, str], Variable] = {}

    def variables(self) -> list[Variable]:
        return sorted(self._state.values(), key=lambda variable: variable.name)

    def get_slot(self, var: Variable, name: str) -> Variable | None:
        return self._state.get((var, name))

    def _slot(self, variable: Variable, name: str) -> Variable:
        if (variable, name) not in self._state:
            with scopes.init_scope(), scopes.name_scope(f"{variable.name[:-2]}/"):
                slot = Variable(lambda: zeros_like(variable.handle), False, name=self._name)
            self._state[variable, name] = slot
        return self._state[variable, name]

    def compute_gradients(self, loss: Any, var_list: Any = None) -> list[tuple[Any, Variable]]:
        """Each variable after its gradient. When executing eagerly, `loss` is a function."""
        variables = None if var_list is None else nest.flatten(var_list)
        if callable(loss):
            with GradientTape() as tape:
                tape.watch(variables or [])
                value = loss()
            variables = variables or list(tape.watched_variables())
            return list(zip(tape.gradient(value, variables), variables))
        variables = variables or trainable_variables()
        if not variables:
            raise ValueError("No variables to optimize.")
        return list(zip(gradients(loss, variables), variables))

    def apply_gradients(
        self, grads_and_vars: Iterable[Any], global_step: Any = None, name: str | None = None
    ) -> Any:
        """A node that updates each variable by its gradient, and then counts a step."""
        pairs = [
            (gradient, variable) for gradient, variable in grads_and_vars if gradient is not None
        ]
        if not pairs:
            raise ValueError("No gradients provided for any variable.")
        rate = self._learning_rate() if callable(self._learning_rate) else self._learning_rate
        with scopes.name_scope(name or self._name) as prefix:
            # No variable may change while a gradient still needs its value.
            with scopes.control_dependencies([gradient for gradient, _ in pairs]):
                done = [self._update(v, g, cast(rate, v.dtype)) for g, v in pairs]
            with scopes.control_dependencies(done):
                done += self._finish()
                if global_step is not None:
                    done.append(global_step.assign_add(1, read_value=False))
            return group(done, name=prefix)

    def minimize(
        self, loss: Any, global_step: Any = None, var_list: Any = None, *, name: str | None = None
    ) -> Any:
        """`apply_gradients` of `compute_gradients`."""
        return self.apply_gradients(self.compute_gradients(loss, var_list), global_step, name)

    def _update(self, variable: Variable, gradient: Any, rate: Any) -> Any:
        raise NotImplementedError

    def _finish(self) -> list[Any]:
        return []


class GradientDescentOptimizer(Optimizer):
    """Plain gradient descent."""

    def __init__(
        self, learning_rate: Any, use_locking: bool = False, name: str = "GradientDescent"
    ) -> None:
        super().__init__(learning_rate, name)

    def _update(self, variable: Variable, gradient: Any, rate: Any) -> Any:
        return raw.ResourceApplyGradientDescent(variable.handle, rate, gradient)


class MomentumOptimizer(Optimizer):
    """Gradient descent with plain or Nesterov momentum."""

    def __init__(
        self,
        learning_rate: Any,
        momentum: Any,
        use_locking: bool = False,
        name: str = "Momentum",
        use_nesterov: bool = False,
    ) -> None:
        super().__init__(learning_rate, name)
        self._momentum, self._nesterov = momentum, use_nesterov

    def _update(self, variable: Variable, gradient: Any, rate: Any) -> Any:
        handles = variable.handle, self._slot(variable, "momentum").handle
        momentum, options = cast(self._momentum, rate.dtype), {"use_nesterov": self._nesterov}
        if hasattr(gradient, "indices"):  # the other rows keep their momentum and stay put
            rows, positions = raw.Unique(gradient.indices)
            values = raw.UnsortedSegmentSum(gradient.values, positions, raw.Size(rows))
            return raw.ResourceSparseApplyMomentum(
                *handles, rate, values, rows, momentum, **options
            )
        return raw.ResourceApplyMomentum(*handles, rate, gradient, momentum, **options)


class AdamOptimizer(Optimizer):
    """Steps scaled by running means of the gradient and of its square."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta1: float = 0.9,
        beta2: float = 0.999,
        epsilon: float = 1e-8,
        use_locking: bool = False,
        name: str = "Adam",
    ) -> None:
        super().__init__(learning_rate, name)
        self._betas, self._epsilon = {"beta1_power": beta1, "beta2_power": beta2}, epsilon

    def _powers(self) -> list[Variable]:
        for name, beta in self._betas.items():
            if (None, name) not in self._state:
                with scopes.init_scope(), scopes.name_scope(None):
                    self._state[None, name] = Variable(beta, False, name=name)
        return [self._state[None, name] for name in self._betas]

    def _update(self, variable: Variable, gradient: Any, rate: Any) -> Any:
        powers = [cast(power.read_value(), rate.dtype) for power in self._powers()]
        handles = [variable.handle, *(self._slot(variable, name).handle for name in "mv")]
        betas = self._betas.values()
        return raw.ResourceApplyAdam(*handles, *powers, rate, *betas, self._epsilon, gradient)

    def _finish(self) -> list[Any]:
        pairs = zip(self._powers(), self._betas.values())
        return [power.assign(power * beta, read_value=False) for power, beta in pairs]
