val ids = spark.range(3).select($"id")
