"""Run workbooks across the machines of an Apache Spark cluster.

`apply` runs a model over the rows of a DataFrame, `sweep` and `scenarios` share out a sweep's
draws, and `recalc` recalculates a folder. Every worker needs this package, of the same version.
Results do not depend on partitions or on retries.
"""

from calc.spark._apply import apply
from calc.spark._recalc import recalc
from calc.spark._sweep import scenarios, sweep

__all__ = ["apply", "recalc", "scenarios", "sweep"]
