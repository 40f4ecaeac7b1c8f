import com.example.charts.Histogram

println(new Histogram(10))
