about: Spark ML's Summarizer, StandardScaler and PCA, in local mode
function: spark.py:pca
modules: [pyspark, pyarrow]
extra: spark
conventions: [transposed]
