FILE = (
    "A table of new samples, in any format that the Data page reads. Features are found by id or "
    "symbol, and others are ignored. With the samples' outcomes, you also get a validation."
)
LOADED = "Predict the samples that are loaded on the Data page, with their sheet and symbols."
TEMPLATE = "An empty table with the features that the panel needs. Add one row for each sample."
OUTCOME = (
    "The column or row with the known outcome, if its name is not the one in the study's data."
)
SUBJECT = "The column that says which samples come from one patient, if its heading does not."
DECIMAL = "Needed only where a number such as 1,234 could be read both ways."
AGAIN = "Read the same file with these choices. What you leave empty is worked out from the file."
DOWNLOAD = "Each sample's prediction, as a table that a spreadsheet opens."
DROP = "The model is trained again on the study's stored values, with the markers that are there."
RESCALE = (
    "Give each marker the mean and spread that it had in the study, without looking at the "
    "outcomes. Decide by what you know of the cohort, and not by which score is higher."
)
CYCLES = "A higher Ct means less of a marker, so the direction is turned round."
TRANSLATE = "If this is one of the study's classes under another name, say which."


SAME_SITES = (
    "Only if a name means the same site as in the study. Another cohort's batch 1 does not."
)
BRIDGE = (
    "These samples become a bridging set: the study learns their platform's scale once. Any "
    "outcomes allow for another mix than the study's, and the samples then cannot validate it."
)
REFERENCE = "Their mean Ct is subtracted from each marker's. The usual ones are found by name."
