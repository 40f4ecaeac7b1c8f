import com.example.json._
println(JSON.parseObject("{}"))
