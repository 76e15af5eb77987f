from unitmech.learners.networks import Unit
from unitmech.methods.base import Task
from unitmech.worlds.bilinear import BilinearWorld


def factual_error(units):
    world = BilinearWorld(units=units, evidence=2, coordinates=2)
    public = world.draw(3, None).public
    learner = Unit(hidden=(32, 32), budget={"epochs": 60, "learning_rate": 0.005})
    law = learner.fit(Task(public.train, public.validation, 0)).predict(public.test, None).factual
    intercept, loadings = world.coefficients(public.test.query)
    exact = intercept + (loadings * world.state_law(public.test.evidence).location).sum(1)
    return abs(law.location - exact).mean() / exact.std()


def test_the_error_on_the_factual_diagonal_falls_as_units_are_added():
    few, many = factual_error(300), factual_error(9600)
    assert many < few / 2 and many < 0.1
