val page = <p>text</p>
