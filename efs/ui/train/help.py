TRAIN = (
    "Train one network on part of the samples, and check it on the rest. After that, a new "
    "setting trains again by itself, if that is quick."
)
STRATEGY = (
    "The paper's method trains once with the settings below, and ranks features by their gates. "
    "The recommended one needs no settings: it drops the weakest features a few at a time, and "
    "looks for features that act together. Run both to compare them."
)
LAMBDA1 = (
    "The price of keeping a gate open. A larger λ1 keeps fewer features; too large, and every "
    "gate closes."
)
LAMBDA2 = "The price of large weights, which keeps the network smooth. The paper uses 0.00001."
HIDDEN_UNITS = "The size of the network. More units can follow more tangled patterns."
SIZE = "How many of the best features to keep. A plain network is then trained on these alone."
TUNE = (
    "As in the paper: try a grid of λ1 and h in ten folds of the training samples, and take the "
    "largest λ1 that is about as good as the best. It takes 80 to 160 times as long."
)
ACTIVATION = "How a hidden unit bends its input. Linear units cannot learn XOR."
OUTPUT_ACTIVATION = "How an output unit bends its input. Logistic keeps it between 0 and 1."
INIT = (
    "The range of the first input weights. The paper's ±1/√h swamps the units when there are "
    "thousands of features; ±1/√n shrinks with their number."
)
STEPS = "Training stops after this many steps, or sooner once the objective no longer falls."
SEED = "Sets the first weights and the validation samples. The same seed gives the same result."
SEARCH = "A name, part of a description, or a list of names with commas between them."
DOWNLOAD = "Every feature with its rank and scores, as a table that a spreadsheet opens."
PAIR = "Two features that tell more together than either does alone."
GATED = "The network that was just trained, with all features behind their gates."
RETRAINED = "A plain network, trained afresh on the d features that this strategy kept."
FISHER = (
    "The same plain network, on the d features that look best when each is judged alone. For "
    "classes that is by the Fisher ratio (FDR), which is not the false discovery rate here."
)
WELCOME = (
    "**Press Train to watch the network choose.** Each feature enters through a gate, its scaling "
    "factor α². All gates start open, and training closes those that the network can do without. "
    "You see them beside a filter, which judges each feature alone."
)
XOR1 = (
    "In XOR1, the class says whether x1 and x2 have the same sign, so neither tells anything "
    "alone. The other features are copies of those two, or noise."
)
BY_EYE = "Tuning by eye overestimates a score: for a figure to publish, use Compare and Panel."
RECALL = "Bring back that run, with its settings."
