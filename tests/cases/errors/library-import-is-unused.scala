import org.json4s.jackson.JsonMethods.{compact, parse}

println(totl)
