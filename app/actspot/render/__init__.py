"""Annotated video."""

from typing import Literal

VideoStyle = Literal["picture", "blurred", "figures"]  # as it is; with faces hidden; or skeletons and no picture
