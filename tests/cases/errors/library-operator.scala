import com.google.gson.Gson
import org.json4s.jackson.JsonMethods._

println(sc.textFile(args(0)).map(line => parse(line) \ "name").count())
