LIST = "Ids or gene symbols: one a line, or with commas or semicolons between them."
DOWNLOAD = "Every feature with its effect, p and q, as a table that a spreadsheet opens."
Q = "Benjamini and Hochberg's: the share of false findings to expect, if you take all up to this."
RANK = "By the panel's method, on all samples."
FOLD_RANK = "The median of its ranks in the folds. Empty if it was seldom among the best."
PIN = "Put it in the next panel. Choosing it by these samples makes the estimate optimistic."
EXCLUDE = "Keep it out of the next panel, as when it cannot be assayed."
PAIR = "Its closest correlates, and the features that you looked at before."
GATES = "Train the paper's network once, with the settings of the Train page."
PATHWAYS = (
    "Each set is compared with all the genes that were measured, allowing for the correlation of "
    "its genes. The whole table is tested, as a panel is too short for that."
)
CREDIT = (
    "MSigDB Hallmark (Liberzon et al. 2015; CC BY 4.0) and Reactome (CC0), with symbols brought "
    "up to date by HGNC's. Mouse and rat orthologues are HCOP's, from babelgene (MIT)."
)
RECORD = "Opens its record at HGNC, UniProt, NCBI or Ensembl. Nothing is sent until you click."
