package rddbridge

import java.util.concurrent.CountDownLatch
import java.util.concurrent.TimeUnit.MILLISECONDS

import org.apache.spark.{SparkEnv, TaskContext}
import org.apache.spark.storage.{BlockId, RDDBlockId, StorageLevel, StreamBlockId}

/** One task: the answers to what an rdd process asks while it runs it. Only the task's own thread talks to it, and only
  * when asked, so the pipes cannot deadlock.
  */
final class Worker(stage: Int, work: Work, share: Share, task: TaskContext) {
  private val InlineBytes = 512 << 10
  private val (shared, partition, store) = (work.shared, share.index, SparkEnv.get.blockManager)
  private val files = new Files(shared.hadoop.value.value)
  private val process = Process.take(shared)
  private val link = process.link
  /** Whether the process has said all, and of a task that succeeded. Only then is it given another. */
  private var hasEnded, hasFailed = false

  def blocks(): Iterator[(Stage.Key, Array[Byte])] = {
    watch()
    process.awaitGreeting()
    link.sendBlocks(share.slices.fold(identity, _.value).iterator)
    link.send(Frame(Tag.Task, Seq(partition, shared.threads), work.bytes))
    val blocks = link.untilDone().filter(frame => frame.tag == Tag.Block || { serve(frame); false })
    val keyed = blocks.zipWithIndex.map { case (block, sequence) => ((block.int(0), partition, sequence), block.bytes) }
    keyed ++ { hasEnded = true; Iterator.empty }
  }

  /** A read from a pipe ignores interrupts, so a thread ends the process when the task is cancelled. */
  private def watch(): Unit = {
    val isOver = new CountDownLatch(1)
    task.addTaskCompletionListener[Unit] { _ =>
      isOver.synchronized(isOver.countDown())
      process.release(isFit = hasEnded && !hasFailed && !task.isInterrupted())
      files.close()
    }
    val watcher = new Thread(() => {
      while (!isOver.await(100, MILLISECONDS) && !task.isInterrupted()) {}
      // Once the task is over, the process may be running another.
      isOver.synchronized(if (isOver.getCount > 0) process.kill())
    })
    watcher.setDaemon(true)
    watcher.start()
  }

  private def serve(request: Frame): Unit = {
    def input = work.inputs(request.numbers(0))
    def block = RDDBlockId(input.id, request.int(1))
    request.tag match {
      case Tag.Shuffled  => answer(Some(input.iterator(Part(request.int(1)), task).map(_._2)))
      case Tag.Cached    => answer(Blocks.fetch(block))
      case Tag.Broadcast => answer(Some(work.broadcasts(request.numbers(0)).value.iterator))
      case Tag.Keep      => keep(block, input.getStorageLevel)
      case Tag.Report    => hasFailed = request.int(1) == 1; report(size = request.numbers(0))
      case _             => link.send(files.serve(request))
    }
  }

  private def answer(blocks: Option[Iterator[Array[Byte]]]): Unit = {
    blocks.foreach(link.sendBlocks)
    link.send(Frame(if (blocks.isDefined) Tag.Done else Tag.Missing))
  }

  private def keep(block: BlockId, level: StorageLevel): Unit = {
    val blocks = link.untilDone().map(frame => if (frame.tag == Tag.Block) frame.bytes else throw new Abandoned)
    try {
      if (level.isValid) store.putIterator(block, blocks, level)
      // Spark stops reading when memory runs out, or when another task has stored the same block.
      blocks.foreach(_ => ())
    } catch { case _: Abandoned => }
  }

  /** The worker could not send the rest of a partition, and its report will say why. */
  private final class Abandoned extends Exception

  /** A user's error travels as a report, so Spark does not retry it, and rdd throws that stage's output away. In a
    * stage that Spark runs to recover, nobody would: there the task has to fail.
    */
  private def report(size: Long): Unit = {
    val isAwaited = task.getLocalProperty(Stage.Awaited) == stage.toString
    if (!isAwaited) {
      link.untilDone().foreach(_ => ())
      if (hasFailed) throw new Lost("a stage failed when Spark ran it again, to replace lost output")
    } else if (size <= InlineBytes) {
      shared.reports.add(Report(stage, partition, link.untilDone().map(_.bytes).toVector, None))
    } else {
      val block = StreamBlockId(stage, task.taskAttemptId())
      keep(block, StorageLevel.DISK_ONLY)
      shared.reports.add(Report(stage, partition, Vector(), Some(block)))
    }
  }
}

object Blocks {
  /** From whichever executor has it. */
  def fetch(block: BlockId): Option[Iterator[Array[Byte]]] =
    SparkEnv.get.blockManager.get[Array[Byte]](block).map(_.data.map(_.asInstanceOf[Array[Byte]]))
}
