package io.finerts.agent.adapters;

import io.finerts.agent.record.Plan;
import java.util.Collections;
import org.testng.TestNG;
import org.testng.xml.XmlClass;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

/** Runs the plan's classes on TestNG, in a suite with the names that Surefire gives it. */
public final class TestNgMain implements Runnable {
  public TestNgMain() {}

  @Override
  public void run() {
    XmlSuite suite = new XmlSuite();
    suite.setName("Surefire suite");
    XmlTest test = new XmlTest(suite);
    test.setName("Surefire test");
    for (String name : Plan.values("run")) {
      test.getXmlClasses().add(new XmlClass(name));
    }
    TestNG testng = new TestNG(false);
    testng.setVerbose(0);
    testng.setXmlSuites(Collections.singletonList(suite));
    testng.run();
  }
}
