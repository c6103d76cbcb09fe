FILE = (
    "A table of new samples, in any format that the Data page reads. Features are found by name, "
    "in any order, and others are ignored. With a column of classes, you also get a score."
)
LOADED = "Classify the samples that are loaded on the Data page."
TEMPLATE = "An empty table with the features that the panel needs. Add one row for each sample."
LABEL = "The column or row with the known classes, if its name is not the one in the study's data."
DECIMAL = "Needed only where a number such as 1,234 could be read both ways."
AGAIN = "Read the same file with these choices. What you leave empty is worked out from the file."
DOWNLOAD = "Each sample's predicted class and probabilities, as a table that a spreadsheet opens."
SCORE = "The mean, over the classes present, of the share of their samples classified rightly."
PROBABILITIES = (
    "The probabilities treat all classes as equally common, and are not calibrated: read them as "
    "how clear the call is, not as a patient's risk."
)
