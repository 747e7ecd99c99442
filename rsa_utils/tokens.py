"""What to keep of a transformer's layer, which has a vector for each token."""

from typing import Any, Literal

from rsa_utils.errors import InputError

type Tokens = Literal["all", "class", "mean"]


def pool_tokens(values: Any, tokens: Tokens) -> Any:
    """All of an array or tensor (image, token, width), its first token, or their mean."""
    if tokens == "all":
        return values
    if values.ndim != 3:
        raise InputError(
            f"Taking the {tokens} token needs images x tokens x width, not {tuple(values.shape)}."
        )
    return values[:, 0] if tokens == "class" else values.mean(1)
