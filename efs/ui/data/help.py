LOAD = "Make this the data of every page."
PITCH = (
    "Find a short panel of genes, proteins or metabolites, and an honest estimate of how well it "
    "predicts."
)
FILES = (
    "A table of measurements as you have it, either way round: CSV, Excel, GEO, AnnData and more, "
    "or an instrument's export. Add a sample sheet if the outcome is not in the table, and a table "
    "of ids with symbols if you have one."
)
FIGURE_3 = "Watch a network find the two features of XOR, which a filter cannot."
SPECIES = (
    "Judged from all the names together, until you choose. Aliases, links, pathways and the "
    "matching of another cohort's genes go by it."
)
TEMPLATE = "A small file in the simplest layout: one row a sample, with its name and class first."
TRAINING_SAMPLES = "Samples to learn from."
TEST_SAMPLES = "Further samples, kept back to measure the accuracy."
COPIES = "Exact copies of x1 and x2. A good method keeps one of each and drops the rest."
NOISE = "Random features that have nothing to do with the class."
SEED = "The same seed gives the same samples."
ANSWER = "The file can be read in more than one way, and only you can tell which is meant."
SAMPLES_IN = "Gene tables usually have one column for each sample, and clinical tables one row."
WORKSHEET = "The worksheet, MATLAB variable, AnnData layer or kind of column with the values."
ID_COLUMN = "The column that names the rows of your file, be they samples or features."
LABEL = "What to predict: each sample's class, a survival time with its status, or a value."
EVENT = "The status that means that the event was seen."
COMPETING = (
    "Events after which yours cannot come, such as a death of another cause. Risks allow for them. "
    "Any other status, such as lost or withdrawn, means only that follow-up ended."
)
LOG_VALUE = "Otherwise the few highest samples decide the panel and its score."
COVARIATES = (
    "Clinical facts that you have anyway, such as age and stage. Features are then chosen for what "
    "they add to these, and the verdict is on the gain."
)
CLASSES = "Samples of the classes that you remove are left out of the analysis."
MERGE = "Classes to treat as one, such as two spellings of a name or two stages of a disease."
MERGED_NAME = "What to call the merged class."
UNMERGE = "Go back to the classes as they are in the file."
GROUP = (
    "If a patient or animal gave several samples, they must not be split between training and "
    "testing, or the accuracy will be too high."
)
ROLES = (
    "Only features are analysed. A subject's samples are kept together when testing, and a site or "
    "batch is allowed for. The outcome and the covariates are chosen in the question above."
)
PREPARATION = (
    "Each step is learned from the training samples alone. Each feature is then standardised."
)
PREPARE = (
    "Counts are corrected for depth, cleared of genes that are hardly read, and logged. "
    "Intensities are logged, and so are proportions, such as those of taxa."
)
NORMALISE = (
    "Removes differences in depth or loading, assuming that most features do not change. New "
    "samples then need their whole profile, not only the panel's markers."
)
MISSING = (
    "An unknown value becomes the feature's mean. One that was not detected becomes a low value "
    "(in qPCR, a high Ct), so that a feature seen in one class only can be a marker."
)
FILTER = "Values that look logged are taken as log2 for this."
DISTRIBUTIONS = (
    "Samples that sit higher or lower as a whole differ in depth or loading. If that follows the "
    "class, it will pass for biology unless it is normalised away."
)
RESTORE = "Restore only true measurements, and true groups of samples."
MARK = "See the file's raw cells, and say where its header row, its ids and its values are."
LAYOUTS = {"rows": "One row a sample", "columns": "One column a sample"}
MAP = (
    "Principal components of the prepared values: similar samples lie close together. Look for "
    "outliers, and for clusters that are not the classes. Classes that overlap here can still be "
    "told apart by a few features."
)
SITE = "Their differences are taken out, and samples are compared only within each."
BASELINE = "Where subjects differ from the start, a response may show only in the change."
REFERENCE = "Genes that do not change, and so stand for the amount of RNA put in."


UNIT = "It changes no score. It is shown wherever a time is."
SUBSET = (
    "Study only some of the samples: one visit, arm, cell type or range of ages, or all but a few "
    "that failed. Choosing them after seeing results makes the estimate optimistic."
)
CLOSE = (
    "Close these data, and go back to the first screen. Your files and choices stay in Recent work."
)
