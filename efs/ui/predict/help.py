FILE = (
    "A table of new samples, in any format that the Data page reads. Features are found by name, "
    "in any order, and others are ignored. With the outcome in it, you also get a score."
)
LOADED = "Predict the samples that are loaded on the Data page."
TEMPLATE = "An empty table with the features that the panel needs. Add one row for each sample."
LABEL = "The column or row with the known classes, if its name is not the one in the study's data."
DECIMAL = "Needed only where a number such as 1,234 could be read both ways."
AGAIN = "Read the same file with these choices. What you leave empty is worked out from the file."
DOWNLOAD = "Each sample's prediction, as a table that a spreadsheet opens."
ANSWERS = {
    "classes": "The probabilities treat all classes as equally common, and are not calibrated: "
    "read them as how clear the call is, not as a patient's risk.",
    "value": "Predictions are in the study's units, and lean towards its mean.",
    "survival": "A higher score means that the event is expected sooner; 0 is the study's median. "
    "It orders samples, and is no probability.",
}
