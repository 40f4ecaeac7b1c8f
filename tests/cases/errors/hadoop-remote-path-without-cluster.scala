import org.apache.hadoop.fs.{FileSystem, Path}

// The path has no scheme, and still must not be taken for a local one.
val fs = FileSystem.get(new java.net.URI("hdfs://127.0.0.1:9000"), sc.hadoopConfiguration)
println(scala.util.Try(fs.exists(new Path("/output"))))
