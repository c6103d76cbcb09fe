"""For Compare and Panel."""

from efs.methods.registry import PAPER, RECOMMENDED

RUN = "Run a study of the loaded data. Compare and Panel both show it, in place of any earlier one."
OPEN = "Show a study that you saved earlier, in place of the current one. Its data are not needed."
SAVE = "A report to read or print, the tables, the settings and the fitted model."

RIVAL = "Draw this method's curve too, and test the panel against it."
METHODS = {
    RECOMMENDED: "Features are dropped a few at a time. This makes the panel, so it always runs.",
    PAPER: (
        "One network is trained with Train's settings, and its gates rank the features. Its two "
        "level lines are networks on all features, with gates (MLPs-EFS) and without (MLPs)."
    ),
    "fisher": ("A filter, such as the Fisher ratio, judges each feature alone. A network follows."),
    "svm-rfe": "A linear support vector machine drops its weakest features, again and again.",
    "elastic-net": "Regression with a penalty that keeps few features. It is slower.",
    "forest": "Features are ranked by their importance in a random forest. It is slower.",
}
SPLITS = (
    "How samples are held out for testing. Folds test every sample once in each repeat. Random "
    "splits are what the paper used. The data's own split is offered if they have a column "
    "'split', and one site at a time if they have sites or batches."
)
FOLDS = "Each part is held out in turn. There will be fewer if the smallest class needs it."
REPEATS = "How often the samples are dealt out afresh. More is steadier, and slower."
SHARE = "The share of the samples that each split keeps back for testing."
TUNE = (
    "Choose the paper's λ1 and h by ten-fold cross-validation within each training set, instead "
    "of taking Train's. That method then takes some 80 times as long."
)
SIZES = "The points of each curve, besides all features. The panel's size is chosen among them."
SEED = "Sets the splits and the first weights. The same data and seed give the same result."
MEASURE = (
    "Balanced accuracy counts each class equally, however small. Plain accuracy, which the paper "
    "reports, counts each sample equally."
)
TABLE = "This table as a file that a spreadsheet opens."
SHARED_SIZE = "How far down each method's ranking to look."

SIZE = "Leave it empty for the best size on Compare's curve. Each doubling must gain a point."
MODEL = (
    "A weighted sum has an equation that the report prints, and is about as accurate, unless "
    "features act only together. All figures are those of the model chosen."
)
PAIRED = (
    "A test must say what a lone sample is. Comparing a subject's own samples finds markers more "
    "easily, but its panel needs such a set of samples each time."
)
THRESHOLD = (
    "Where a sample starts to be called positive. It is set on held-out samples, and applies in "
    "Predict and the calculator. With few samples, a high aim cannot be met."
)
PREVALENCE = "How common it is among those you would test. It shifts probabilities, not calls."
PIN = "Features that must be in the panel, such as ones that you already measure."
EXCLUDE = "Features that must not be in it, such as ones with no good assay. This overrules a pin."
REFIT = "Run the whole study again with these choices."
CHOOSING_AFTER_LOOKING = (
    "Pinning or excluding features after looking at results from these samples makes the estimate "
    "optimistic."
)

HIGHER_IN = "The class with the highest mean, if it is clearly higher. Pairs often have none."
CHOSEN = "The share of the folds whose panel of this size had this feature, or a near copy of it."
STAND_INS = "Features outside the panel that follow this one closely, with their correlation r."
PANEL_CSV = "The panel as a table that a spreadsheet opens."
RANKING_CSV = "Every feature, best first, as a table that a spreadsheet opens."
PAIR = "Two features that tell more together than either does alone."
RATIO = (
    "The two features share a large factor, such as dilution, which hides the outcome in each. "
    "The model cancels it by giving them opposite weights, so measure both in the same run."
)
RANKS = "Which of the panel's features to draw."
POSITIVE = "The class that you want to detect. All other samples count as negative."
PERMUTATIONS = (
    "Shuffle the outcomes and repeat the whole selection, many times, to see how often luck does "
    "as well. Each shuffle costs about as much as the recommended method's part of the study."
)
SHUFFLES = "With 99 shuffles the smallest possible p is 0.01; with 999 it is 0.001."
CALCULATOR = "A spreadsheet that calls a sample from its markers. It holds no sample of the study."
MODEL_FILE = "For Predict and `efs predict`. It holds no sample's name, outcome or values."
CANDIDATES = "Ids or gene symbols: those that your assay, or a second cohort, can measure."
Q = "The share of false findings to expect among all features with evidence this strong."
HORIZON = "Predict and the calculator give each sample's risk of the event by then."
FIGURES = "The report's figures as SVG and PNG at a journal's widths, with captions and numbers."
BY = (
    "The panel stays as it is, and its held-out answers are scored group by group. A number such "
    "as age is cut at its median. Choose few columns: among many, some differ by chance."
)
COVARIATE = "Run the study again, and ask what a panel adds to this."
LEVEL = "Run the study again, with each sample normalised to its median."
CONSEQUENCE = (
    "Choose this if the outcome itself causes it, as a disease can raise every protein that you "
    "measured. The panel is then shown, and the verdict and the methods say that you chose so."
)
DESCRIBE = (
    "Table 1 goes into the report, so it has only the facts that the study uses and those that you "
    "pick here. A rare category can give a person away."
)
