import java.net.URI
import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.{FileSystem, Path}
import scala.util.Try

val output = new Path(args(1))
val fs: FileSystem = FileSystem.get(sc.hadoopConfiguration)
println((fs.exists(output), fs.delete(output, true)))

sc.parallelize(1 to 4, 2).saveAsTextFile(args(1) + "/first")
val part = new Path(output, "first/part-00000")
println((fs.exists(output), fs.exists(part), fs.delete(part, false), fs.exists(part)))
println(Try(fs.delete(output, false)).failed.get.getClass.getSimpleName)
println((output.getFileSystem(new Configuration()).delete(output, true), fs.exists(output)))

sc.parallelize(5 to 6, 1).saveAsTextFile(output.toString)
println(sc.textFile(args(1)).collect().toList)
val local = FileSystem.get(new URI("file:///"), new org.apache.hadoop.conf.Configuration)
println((local.delete(new Path("file://" + args(1)), true), local.exists(output)))

println(List("a//b/", "./a/../b", "../a", "/", "file:///a/b", "hdfs://127.0.0.1:9000/a/").map(text => new Path(text)))
println((new Path("a", "b"), new Path("a", "/b"), new Path("file:/a", "../b"), part.getName, new Path("a/") == new Path("a")))
println(Try(new Path("")).failed.get.getMessage)
