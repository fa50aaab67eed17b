"""The public data sets, which R loads from its packages."""

PUBLIC_DATA = {  # R's package, its name there, and the target
    "iris": ("datasets", "iris", "Species"),
    "mtcars": ("datasets", "mtcars", "cyl"),
    "Pima": ("mlbench", "PimaIndiansDiabetes", "diabetes"),
    "Sonar": ("mlbench", "Sonar", "Class"),
    "Glass": ("mlbench", "Glass", "Type"),
    "Vehicle": ("mlbench", "Vehicle", "Class"),
    "Satellite": ("mlbench", "Satellite", "classes"),
    "spam": ("kernlab", "spam", "type"),
    "LetterRecognition": ("mlbench", "LetterRecognition", "lettr"),
    "Shuttle": ("mlbench", "Shuttle", "Class"),
}
