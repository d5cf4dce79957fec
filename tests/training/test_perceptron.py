import numpy as np

from appliance.training.fit.perceptron import Perceptron, side_by_side


def test_it_learns_whichever_answer_is_allowed_and_keeps_the_features_that_tell():
    rng = np.random.default_rng(0)
    features = rng.normal(3, 2, (4000, 20)).astype(np.float32)
    truth = (features[:, 4] > 3) ^ (features[:, 9] > 3)
    # Kind 2 is allowed half of the time, whatever the features, so it is never the safe answer.
    allowed = np.column_stack([~truth, truth, rng.random(4000) < 0.5])
    network = Perceptron(features, (32, 16), 3, rng)
    for step in range(400):
        if step == 300:
            network.prune(2)
        rows = rng.integers(3000, size=128)
        network.learn(features[rows], allowed[rows], np.ones(128, np.float32), 0.01)
    chances = network.chances(features[3000:])
    assert np.mean(chances.argmax(axis=1) == truth[3000:]) > 0.95
    weights = side_by_side([network]).layers[0].weights
    assert np.flatnonzero(weights.any(axis=1)).tolist() == [4, 9]
