trait Named { self =>
  def name = "a"
}
