// `getResource`, which finds the files of `src/main/resources`, and `java.net.URI`.

final class ClassLoader {
  final def getResource(name: String) = findResource(name, false).map(path => createFileUrl(path)).orNull
}

def `Class.getClassLoader`(owner: Class): ClassLoader = new ClassLoader
def `Class.getResource`(owner: Class)(name: String) = findResource(name, true).map(path => createFileUrl(path)).orNull

def createFileUrl(path: String): URL = {
  val encoded = path.replace("%", "%25").replace(" ", "%20").replace("#", "%23").replace("?", "%3f")
  new URL("file:/" + encoded.stripPrefix("/"))
}

final class URI(text: String) extends Serializable {
  private val encodedPath = "(?s)(?:[a-zA-Z][a-zA-Z0-9+.-]*:)?(?://[^/?#]*)?([^?#]*).*".r.unapplySeq(text).get.head
  def getPath: String = decodePercentEscapes(encodedPath)
  override def toString = text
}

object URI {
  def create(text: String): URI = new URI(text)
}
