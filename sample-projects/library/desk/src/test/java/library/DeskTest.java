package library;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class DeskTest {
  @Test
  void chargesNothingOnTime() {
    assertEquals(0, new Desk().feeOnReturn(28));
  }

  @Test
  void chargesForEachLateDay() {
    assertEquals(60, new Desk().feeOnReturn(31));
  }
}
