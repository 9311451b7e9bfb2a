"""The registry of models. A new model is one module here and one line in `MODELS`.

The module defines `fit(problem, *, its_option=default) -> Fit`, usually ending in
`summaries.categorical_fit` or `summaries.build_fit`. It may define
`rescore(problem, parameters) -> ItemEstimates`; without one, items are rescored from the
workers' confusion matrices. It is imported on first use.
"""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Literal


@dataclass(frozen=True)
class Model:
    module: str
    summary: str
    scale: Literal["classes", "numbers", "texts"] = "classes"

    def load(self) -> ModuleType:
        return import_module(f"{__name__}.{self.module}")


MODELS: dict[str, Model] = {
    "auto": Model("auto", "The best calibrated estimate for classes. The default."),
    "vote": Model("vote", "Majority vote, with vote shares as probabilities."),
    "dawid-skene": Model("dawid_skene", "A confusion matrix for each worker."),
    "hierarchical": Model("hierarchical", "Confusion matrices drawn from a learned pool."),
    "spam-mixture": Model("spam_mixture", "Careful workers mixed with spammers."),
    "easy-items": Model("easy_items", "Some items are so easy that everyone gets them right."),
    "multilevel": Model("multilevel", "Several corpora at once, named by the item column corpus."),
    "covariates": Model("covariates", "How columns about workers and items affect accuracy."),
    "with-classifier": Model("with_classifier", "The items' text or features inform the class."),
    "item-response": Model("item_response", "Item difficulty; worker bias and discrimination."),
    "ordinal": Model("ordinal", "Ratings on an ordered scale, such as 1 to 5."),
    "scalar": Model("scalar", "Numbers, with a bias and a noise level for each worker.", "numbers"),
    "sequence": Model("sequence", "Tags on tokens, so that spans come out whole and valid."),
    "text": Model("text", "Short answers and transcriptions.", "texts"),
}
