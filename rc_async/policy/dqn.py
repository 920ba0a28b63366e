"""The trained network as a policy."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hal.contracts.inference import Runtime
from hal.errors import InputError
from hal.runtimes.model_folder import MANIFEST, ModelFolder, Signature
from rc_async.policy.contract import ACTIONS, Situation
from rc_async.policy.encoding import ENCODINGS, FLOAT_MATHS, INPUTS

KIND = "policy"
NETWORK = "dqn"
SIGNATURE = Signature((1, INPUTS), ((1, len(ACTIONS)),))


class DqnPolicy:
    def __init__(self, folder: Path, runtime: Runtime) -> None:
        model = ModelFolder.open(folder, KIND)
        inputs = str(model.setting("inputs"))
        if inputs not in ENCODINGS:
            raise InputError(
                f"{folder / MANIFEST}: inputs is {inputs!r}, and must be one of {list(ENCODINGS)}"
            )
        self._encode = ENCODINGS[inputs]
        self._network = model.load(NETWORK, runtime, SIGNATURE)

    def values(self, situation: Situation, /) -> Sequence[float]:
        inputs, mirrored = self._encode(situation, FLOAT_MATHS)
        ((forward, left, right),) = self._network(np.array([inputs], np.float32))[0].tolist()
        return (forward, right, left) if mirrored else (forward, left, right)
