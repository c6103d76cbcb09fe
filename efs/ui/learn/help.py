LESSON = "The address in your browser holds the lesson and its settings: copy it to share them."
TABLE = "The paper's table whose subset sizes, split and published figures are used."
SOURCE = "The shipped set that is nearest to the paper's, or the data loaded on the Data page."
RERUN = "Select and test afresh in every split, in the background."
