"""The PyMC distributions, one law a file."""

from .alpha_diversity import AlphaDiversity
from .block_sizes import BlockSizes
from .new_blocks import NewBlocks
from .num_blocks import NumBlocks
from .partition import Partition
from .stick_breaking import StickBreakingWeights
from .tempered_stable import TemperedStable

__all__ = [
    "AlphaDiversity",
    "BlockSizes",
    "NewBlocks",
    "NumBlocks",
    "Partition",
    "StickBreakingWeights",
    "TemperedStable",
]
